"""Stands in for `python -m cogspeech`, and keeps no output of an encoder's frozen layers."""

import sys

from cogspeech.__main__ import main

del sys.argv[1:3]
if sys.argv[1:3] == ["classify", "fit"]:
    from cogspeech.classify import transfer_network

    free = transfer_network.TransferNetwork.free

    def free_without_storing(network, layers, identity):
        free(network, layers, identity)
        network.freed = "the same layers"

    transfer_network.TransferNetwork.free = free_without_storing
main()
