"""Stage 5: WER and CER of a Kaldi text file against a data directory."""

import argparse
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

from cogspeech.base.datadir import UNTRANSCRIBED, read_data_dir
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_rows, replacing, write_rows
from cogspeech.base.study import set_name
from cogspeech.base.tables import read_table
from cogspeech.base.text import scored_words
from cogspeech.evaluate.error_rate import Counts, Tally, add_up
from cogspeech.evaluate.results import Scorer, write_results
from cogspeech.evaluate.scoring import Scored, Texts, score_texts

_ERRORS_LISTED = 1000


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("hypotheses", type=Path)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--metric", choices=["wer", "cer"], default="wer")
    parser.add_argument("--system", default="asr")
    parser.add_argument("--lang", default="")


def _read_texts(args: argparse.Namespace) -> list[Texts]:
    utterances, hypotheses = read_data_dir(args.data).utterances, read_table(args.hypotheses)
    if strangers := sorted(hypotheses.keys() - {u.id for u in utterances}):
        raise UserError(f"{args.hypotheses}: {len(strangers)} ids, such as '{strangers[0]}', are not in {args.data}")
    scored = [u for u in utterances if u.flag != UNTRANSCRIBED]
    if len(scored) < len(utterances):
        print(f"  {len(utterances) - len(scored)} utterances have no reference and are not scored")
    if missing := sum(u.id not in hypotheses for u in scored):
        print(f"  {missing} utterances have no hypothesis and count as deletions")

    return [(u.id, u.speaker, " ".join(u.words), hypotheses.get(u.id, "")) for u in scored]


def _write_files(parts: Iterable[Scored], out: Path) -> tuple[Tally, Tally]:
    """Returns the totals with fillers and without."""
    tally, fluent = Tally(), Tally()
    with ExitStack() as files:
        reference, hypothesis, report = (
            files.enter_context(files.enter_context(replacing(out / name)).open("w", encoding="utf-8"))
            for name in ("ref.trn", "hyp.trn", "result.txt")
        )
        details = files.enter_context(tempfile.TemporaryFile("w+", encoding="utf-8", dir=out))
        for part in parts:
            for file, text in ((reference, part.ref_trn), (hypothesis, part.hyp_trn), (details, part.alignments)):
                file.write(text)
            tally.merge(part.tally)
            fluent.merge(part.without_fillers)
        report.write("\n".join([*tally.table(), "DUMP OF SYSTEM ALIGNMENT STRUCTURE\n\n"]))
        details.seek(0)
        shutil.copyfileobj(details, report)
    return tally, fluent


def _by_label(tally: Tally, recordings: Path) -> Iterator[tuple[str, Counts]]:
    labels: dict[str, set[str]] = defaultdict(set)
    for row in read_rows(recordings) if recordings.exists() else []:
        labels[row["speaker"]] |= {row["label"]} - {""}
    groups = defaultdict(list)
    for speaker, counts in tally.by_speaker.items():
        groups["+".join(sorted(labels[speaker]))].append(counts)
    return ((label, add_up(parts)) for label, parts in sorted(groups.items()) if label)


def run(args: argparse.Namespace) -> None:
    texts, out = _read_texts(args), args.directory
    if not any(scored_words(text[2], args.lang) for text in texts):
        raise UserError(f"{args.data / 'text'}: no reference words to score against")
    tally, fluent = _write_files(score_texts(texts, args.metric, args.lang), out)
    commonest = tally.confusions.most_common(_ERRORS_LISTED)
    errors = ({"count": n, "reference": said, "hypothesis": heard} for (said, heard), n in commonest)
    write_rows(out / "errors.tsv", ["count", "reference", "hypothesis"], errors)
    speakers = ({"speaker": s, "errors": c.errors, "reference": c.reference} for s, c in tally.by_speaker.items())
    write_rows(out / "speakers.tsv", ["speaker", "errors", "reference"], speakers)

    scorer, total = Scorer("asr", args.system, set_name(args.data)), tally.total()
    results = [scorer.result(args.metric, total.rate, total.reference, tally.interval())]
    for label, counts in _by_label(tally, args.data.parent / "recordings.tsv"):
        results.append(scorer.result(f"{args.metric}_{label}", counts.rate, counts.reference))
    if fluent.by_speaker != tally.by_speaker:
        plain = fluent.total()
        results.append(scorer.result("wer_no_fillers", plain.rate, plain.reference, fluent.interval()))
    write_results(out, results, [total.kaldi_line(args.metric)])
    print(total.kaldi_line(args.metric), out)
