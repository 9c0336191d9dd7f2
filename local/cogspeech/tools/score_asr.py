"""Stage 5: WER and CER of a Kaldi text file against a data directory."""

import argparse
import shutil
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from cogspeech.base.datadir import UNTRANSCRIBED, read_data_dir
from cogspeech.base.errors import UserError
from cogspeech.base.files import read_rows, replacing, write_lines, write_rows
from cogspeech.base.study import set_name
from cogspeech.base.tables import read_table
from cogspeech.base.text import FILLERS, scored_words
from cogspeech.evaluate.error_rate import Counts, Pair, Tally, add_up, alignments, trn_id
from cogspeech.evaluate.results import Scorer, write_results


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("data", type=Path)
    parser.add_argument("hypotheses", type=Path)
    parser.add_argument("directory", type=Path)
    parser.add_argument("--metric", choices=["wer", "cer"], default="wer")
    parser.add_argument("--system", default="asr")
    parser.add_argument("--lang", default="")


def _read_pairs(args: argparse.Namespace) -> list[Pair]:
    utterances, hypotheses = read_data_dir(args.data).utterances, read_table(args.hypotheses)
    if strangers := sorted(hypotheses.keys() - {u.id for u in utterances}):
        raise UserError(f"{args.hypotheses}: {len(strangers)} ids, such as '{strangers[0]}', are not in {args.data}")
    scored = [u for u in utterances if u.flag != UNTRANSCRIBED]
    if len(scored) < len(utterances):
        print(f"  {len(utterances) - len(scored)} utterances have no reference and are not scored")
    if missing := sum(u.id not in hypotheses for u in scored):
        print(f"  {missing} utterances have no hypothesis and count as deletions")

    def units(text: str) -> list[str]:
        words = scored_words(text, args.lang)
        return list("".join(words)) if args.metric == "cer" else words

    pairs = [(u.id, u.speaker, units(" ".join(u.tokens)), units(hypotheses.get(u.id, ""))) for u in scored]
    if not any(reference for _, _, reference, _ in pairs):
        raise UserError(f"{args.data / 'text'}: no reference words to score against")
    return pairs


def _write_report(pairs: Iterable[Pair], path: Path) -> Tally:
    tally = Tally()
    with tempfile.TemporaryFile("w+", encoding="utf-8", dir=path.parent) as details:
        for alignment in alignments(pairs):
            tally.add(alignment)
            details.write(alignment.lines() + "\n")
        details.seek(0)
        with replacing(path) as scratch, scratch.open("w", encoding="utf-8") as report:
            report.write("\n".join([*tally.table(), "DUMP OF SYSTEM ALIGNMENT STRUCTURE\n\n"]))
            shutil.copyfileobj(details, report)
    return tally


def _by_label(tally: Tally, recordings: Path) -> Iterator[tuple[str, Counts]]:
    labels: dict[str, set[str]] = defaultdict(set)
    for row in read_rows(recordings) if recordings.exists() else []:
        labels[row["speaker"]] |= {row["label"]} - {""}
    groups = defaultdict(list)
    for speaker, counts in tally.by_speaker.items():
        groups["+".join(sorted(labels[speaker]))].append(counts)
    return ((label, add_up(parts)) for label, parts in sorted(groups.items()) if label)


def _without_fillers(pairs: list[Pair]) -> Tally:
    def fluent(words: list[str]) -> list[str]:
        return [word for word in words if word not in FILLERS]

    tally = Tally()
    for alignment in alignments((key, who, fluent(said), fluent(heard)) for key, who, said, heard in pairs):
        tally.add(alignment)
    return tally


def run(args: argparse.Namespace) -> None:
    pairs, out = _read_pairs(args), args.directory
    write_lines(out / "ref.trn", (f"{' '.join(said)} ({trn_id(key, who)})" for key, who, said, _ in pairs))
    write_lines(out / "hyp.trn", (f"{' '.join(heard)} ({trn_id(key, who)})" for key, who, _, heard in pairs))
    tally = _write_report(pairs, out / "result.txt")
    errors = (
        {"count": n, "reference": said, "hypothesis": heard} for (said, heard), n in tally.confusions.most_common()
    )
    write_rows(out / "errors.tsv", ["count", "reference", "hypothesis"], errors)
    speakers = ({"speaker": s, "errors": c.errors, "reference": c.reference} for s, c in tally.by_speaker.items())
    write_rows(out / "speakers.tsv", ["speaker", "errors", "reference"], speakers)

    scorer, total = Scorer("asr", args.system, set_name(args.data)), tally.total()
    results = [scorer.result(args.metric, total.rate, total.reference, tally.interval())]
    for label, counts in _by_label(tally, args.data.parent / "recordings.tsv"):
        results.append(scorer.result(f"{args.metric}_{label}", counts.rate, counts.reference))
    if args.metric == "wer" and any(not FILLERS.isdisjoint(said + heard) for _, _, said, heard in pairs):
        plain = _without_fillers(pairs)
        results.append(scorer.result("wer_no_fillers", plain.total().rate, plain.total().reference, plain.interval()))
    write_results(out, results, [total.kaldi_line(args.metric)])
    print(total.kaldi_line(args.metric), out)
