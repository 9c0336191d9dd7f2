def write_signatures(*a): pass
