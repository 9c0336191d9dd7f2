"""Training, decoding and transfer, beside stock ESPnet and faster-whisper."""

import re
import sys

import kaldiio
import yaml

from cogspeech.base.ark import Features
from cogspeech.base.config import load_conf
from cogspeech.base.datadir import read_data_dir
from cogspeech.base.files import read_rows, write_lines
from cogspeech.base.tables import read_table, write_table
from cogspeech.features.store import SpeakerNormalised
from helpers import ROOT, write
from timing import CORES, Row, Timed, peer, timed

PLAIN = ("--egs", "an4", "--speed_perturb_factors", "1.0", "--asr_config", "asr_las_small", "--asr_tag", "las")
LAS = (*PLAIN, "--asr_args", "--max_epoch 15")


def training(bench, large):
    """ESPnet's own `vgg_rnn` has the paper's shape, so both sides train one size of model on the same batches."""
    an4, out = bench.prepared("an4", bench.data / "an4", *LAS, "--stop_stage", 2), bench.fresh("training")
    conf = load_conf(ROOT / "conf/asr_las.yaml") | {"max_epoch": 2, "keep_nbest_models": 1, "patience": None}
    if large:
        conf |= {"max_epoch": 1, "num_iters_per_epoch": 8}
    else:
        conf["encoder_conf"] |= {"num_layers": 2, "hidden_size": 256, "output_size": 256}
        conf["decoder_conf"] |= {"num_layers": 1, "hidden_size": 256}
        conf["decoder_conf"]["att_conf"] |= {"adim": 128}
    write(out / "ours.yaml", yaml.dump(conf))
    ours = timed(["steps/train_asr.sh", "--config", out / "ours.yaml", an4 / "data", an4 / "dump/fbank", out / "ours"])
    conf["encoder_conf"].pop("channels")
    write(out / "stock.yaml", yaml.dump(conf | {"encoder": "vgg_rnn", "num_att_plot": 0, "use_matplotlib": False}))
    command = [
        sys.executable,
        "-m",
        "espnet2.bin.asr_train",
        "--config",
        out / "stock.yaml",
        "--output_dir",
        out / "stock",
    ]
    command += ["--token_list", out / "ours/main/tokens.txt", "--token_type", "char", "--input_size", 120]
    for name, kind in (("train", "train"), ("dev", "valid")):
        features = an4 / "dump/fbank" / name
        write_table(out / f"{name}.shape", {key: f"{n},120" for key, n in Features(features).frames.items()})
        command += [f"--{kind}_data_path_and_name_and_type", f"{features}/feats.scp,speech,kaldi_ark"]
        command += [f"--{kind}_data_path_and_name_and_type", f"{an4}/data/{name}/text,text,text"]
        command += [f"--{kind}_shape_file", out / f"{name}.shape"]
    stock = timed([*command, "--use_tensorboard", "false"])
    logs = (out / "ours/log/train.1.log").read_text(), stock.printed
    sizes = [re.search(r"Total Number of model parameters: (.*)", log)[1] for log in logs]
    steps = [re.findall(r"total_count=(\d+), \[valid\]", log)[-1] for log in logs]
    work = "the paper's LAS" if large else "a small LAS, 2 epochs"
    check = f"{sizes[0]} weights, {steps[0]} batches"
    yield Row(f"Training {work}, AN4", ours, stock, check, len(set(sizes)) == len(set(steps)) == 1)


def beam(bench, large):
    an4, out = bench.prepared("an4", bench.data / "an4", *LAS, "--stop_stage", 3), bench.fresh("beam")
    sets, model = ["test", "train"][: 1 + large], an4 / "exp/asr_las/main"
    matrices = {}
    for name in sets:
        utterances = read_data_dir(an4 / "data" / name).utterances
        features = SpeakerNormalised(Features(an4 / "dump/fbank" / name), utterances)
        matrices |= {utterance.id: features[utterance.id] for utterance in utterances}
    kaldiio.save_ark(str(out / "feats.ark"), matrices, scp=str(out / "feats.scp"))
    for job in range(CORES):
        write_lines(out / f"keys.{job}", list(matrices)[job::CORES])
    for weight in (0.3, 0.0):
        conf = write(out / f"decode{weight}.yaml", f"{{beam_size: 10, ctc_weight: {weight}}}")
        held_out = ["--held_out", an4 / "data/train"] * large
        ours = timed(
            [
                "steps/decode.sh",
                "--config",
                conf,
                *held_out,
                an4 / "data",
                an4 / "dump/fbank",
                model.parent,
                out / f"ours{weight}",
            ]
        )
        common = [
            "--config",
            conf,
            "--asr_train_config",
            model / "config.yaml",
            "--asr_model_file",
            model / "valid.loss.ave.pth",
        ]
        common += ["--data_path_and_name_and_type", f"{out}/feats.scp,speech,kaldi_ark", "--log_level", "ERROR"]
        shards = [out / f"stock{weight}.{job}" for job in range(CORES)]
        stock = timed(
            *(
                peer("espnet_inference", *common, "--key_file", out / f"keys.{n}", "--output_dir", at)
                for n, at in enumerate(shards)
            ),
            OMP_NUM_THREADS="1",
        )
        theirs = {key: text for shard in shards for key, text in read_table(shard / "1best_recog/text").items()}
        found = {key: text for name in sets for key, text in read_table(out / f"ours{weight}/{name}/text").items()}
        same = sum(found[key].split() == theirs[key].split() for key in matrices)
        work = f"Beam 10, CTC weight {weight}, {len(matrices)} AN4 utterances"
        yield Row(work, ours, stock, f"{same} texts are the same", same >= 0.99 * len(matrices))
        logs = "".join(log.read_text() for log in (out / f"ours{weight}/log").glob("search.*.log")), stock.printed
        searching = (Timed(sum(map(float, re.findall(r"search took ([\d.]+) s", log)))) for log in logs)
        yield Row("The search alone, summed over jobs", *searching)


def _wer(printed):
    return float(re.search(r"%WER ([\d.]+)", printed)[1])


def whisper(bench, large):
    people = 16 if large else 4
    work = bench.prepared(f"speechocean{people}", bench.speechocean(people), "--stop_stage", 3)
    data, asr, out = work / "data", work / "exp/asr_whisper", bench.fresh("whisper")
    ours = timed(["steps/decode.sh", data, work / "dump/fbank", asr, out / "ours"])
    loop = timed(peer("whisper_turns", asr / "main", data / "all", out / "peer"))
    rates = [
        _wer(timed(["steps/score_asr.sh", data / "all", text, out / f"score{n}"]).printed)
        for n, text in enumerate([out / "ours/all/text", out / "peer"])
    ]
    yield Row(
        f"Whisper-base, {people} speechocean recordings",
        ours,
        loop,
        f"WER {rates[0]} against {rates[1]}",
        rates[0] <= rates[1],
    )


def encoder(bench, large):
    """The peer is the same classifier in float32, with the frozen layers run again wherever they are needed."""
    people, out = 40 if large else 12, bench.fresh("encoder")
    an4 = bench.prepared("an4", bench.data / "an4", *LAS, "--stop_stage", 3)
    work = bench.prepared(f"folds5_{people}", bench.speechocean(people), "--folds", 5, "--stop_stage", 1)
    (out / "asr").mkdir()
    (out / "asr/main").symlink_to(an4 / "exp/asr_las/main")
    write(out / "asr/stamp.json", '{"format": 1, "options": {"folds": "0"}}')
    command = ["steps/classify.sh", "--config", "cls_encoder_last", "--input", "audio", "--encoders", out / "asr"]
    command += ["--features", an4 / "dump/fbank/test"]
    ours = timed([*command, "--store", out / "frozen", work / "data", out / "ours"])
    slow = write(out / "python", f'#!/bin/sh\nexec {" ".join(map(str, peer("recomputing")))} "$@"\n')
    slow.chmod(0o755)
    plain = timed([*command, work / "data", out / "peer"], COGSPEECH_PYTHON=str(slow), COGSPEECH_PRECISION="fp32")
    sides = [read_rows(out / side / "predictions.csv") for side in ("ours", "peer")]
    same = sum(a["prediction"] == b["prediction"] for a, b in zip(*sides, strict=True))
    yield Row(
        f"`cls_encoder_last`, small LAS, {people} recordings",
        ours,
        plain,
        f"{same} predictions are the same",
        same >= 0.8 * people,
    )
