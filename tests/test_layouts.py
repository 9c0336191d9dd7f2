"""Invented files, laid out as the public downloads are."""

import openpyxl
import pytest
import soundfile

from cogspeech.base.errors import UserError
from cogspeech.base.study import utterances_in
from helpers import DEMO, ROOT, chat, import_corpus, noise, reasons, shell, texts, write

TURN = "*PAR:\tthe boy falls . •0_1500•"


def by_recording(study, *columns):
    return {row["recording"]: tuple(row[column] for column in columns) for row in study.recordings}


def test_pitt_in_two_trees_with_its_spreadsheet(tmp_path):
    for name, group, mmse in [
        ("Control/cookie/001-0", "Control", "30"),
        ("Dementia/cookie/001-1", "ProbableAD", ""),
        ("Dementia/cookie/002-0", "MCI", "27"),
        ("Dementia/cookie/002-1", "ProbableAD", "20"),
        ("Dementia/cookie/003-0", "Vascular", "20"),
        ("Dementia/cookie/004-0", "", ""),
        ("Dementia/fluency/004-1", "PossibleAD", "11"),
    ]:
        write(tmp_path / f"in/text/Pitt/{name}.cha", chat(TURN, group=group, mmse=mmse))
    noise(tmp_path / "in/media/Pitt/Control/cookie/001-0.mp3", rate=44100, channels=2)
    noise(tmp_path / "in/media/Pitt/Control/cookie/0wav/001-0c.wav")
    noise(tmp_path / "in/media/Pitt/Dementia/cookie/0wav/001-1c.wav")
    noise(tmp_path / "in/media/Pitt/Dementia/fluency/004-0.mp3")
    book = openpyxl.Workbook()
    for row in (["Pitt"], [], ["id", "basedx", "mms", "mmse2", "educ"], [1, 800, 30, 21, 12], [4, 200, 18, -1, 9]):
        book.active.append(row)
    book.save(tmp_path / "in/PItt-data.xlsx")
    study = import_corpus(tmp_path / "in", tmp_path / "data")
    assert by_recording(study, "label", "mmse", "education") == {
        "001-0": ("control", "30.0", "12.0"),
        "001-1": ("ad", "21.0", "12.0"),
        "004-0": ("ad", "18.0", "9.0"),
    }
    assert set(reasons(study)) == {"002-0", "002-1", "003-0"}
    audio = study.data("all").audio
    assert set(audio) == {"001-0", "001-1"}
    assert "001-0.mp3" in audio["001-0"]


def test_adress(tmp_path):
    for name in ("train/transcription/cc/S001", "train/transcription/cd/S002", "test/transcription/S160"):
        write(tmp_path / f"in/{name}.cha", chat(TURN))
        noise(tmp_path / f"in/{name.replace('transcription', 'Full_wave_enhanced_audio')}.wav")
    write(tmp_path / "in/train/cc_meta_data.txt", "ID   ; age; gender ; mmse\nS001 ; 74 ; male ; NA\n")
    write(tmp_path / "in/train/cd_meta_data.txt", "ID   ; age; gender ; mmse\nS002 ; 60 ; female ; 11\n")
    write(tmp_path / "in/labels.txt", "ID ; age ; gender ; Label ; mmse\nS160 ; 63 ; female ; 1 ; 28\n")
    study = import_corpus(tmp_path / "in", tmp_path / "data")
    assert by_recording(study, "label", "mmse") == {
        "S001": ("control", ""),
        "S002": ("ad", "11.0"),
        "S160": ("ad", "28.0"),
    }
    assert [person for person, fold in study.folds.items() if fold == "test"] == ["S160"]


def test_adresso(tmp_path):
    root = tmp_path / "in/diagnosis"
    for name in ("train/audio/ad/adrso001", "train/audio/cn/adrso002", "test-dist/audio/adrsdt1"):
        noise(root / f"{name}.wav")
    write(
        root / "train/segmentation/ad/adrso001.csv", '"","speaker","begin","end"\n"1","INV",0,500\n"2","PAR",500,1800\n'
    )
    write(root / "train/segmentation/cn/adrso002.csv", '"","speaker","begin","end"\n"1","INV",0,500\n')
    write(root / "train/adresso-train-mmse-scores.csv", '"","adressfname","mmse","dx"\n"1","adrso001",20,"ad"\n')
    study = import_corpus(tmp_path / "in", tmp_path / "data")
    assert by_recording(study, "label", "mmse") == {
        "adrsdt1": ("", ""),
        "adrso001": ("ad", "20.0"),
        "adrso002": ("control", ""),
    }
    assert [(u.start, u.end) for u in study.data("all").utterances] == [(0, 2), (0.5, 1.8), (0, 2)]
    assert study.folds["adrsdt1"] == "test"


def test_taukadial(tmp_path):
    names = ["taukdial-002-1.wav", "taukdial-002-2.wav", "taukdial-003-1.wav"]
    for name in names:
        noise(tmp_path / "in/train" / name)
    rows = "".join(f"{name},70,F,27,{'NC' if '002' in name else 'MCI'}\n" for name in names)
    write(tmp_path / "in/train/groundtruth.csv", "tkdname,age,sex,mmse,dx\n" + rows)
    study = import_corpus(tmp_path / "in", tmp_path / "data")
    assert list(by_recording(study, "speaker", "label").values()) == [("002", "control")] * 2 + [("003", "mci")]


@pytest.mark.parametrize("split", ["official", "paper"])
def test_common_voice_with_an_open_quote(tmp_path, split):
    for number, part in enumerate(["train", "dev", "test", "other"]):
        lines = ["path\tup_votes\tsentence\tclient_id"]
        for clip in range(4):
            noise(tmp_path / f"in/zh-TW/clips/{part}{clip}.mp3", 0.2)
            lines.append(f'{part}{clip}.mp3\t2\t"餅乾\tclient{number}{clip // 2}')
        write(tmp_path / f"in/zh-TW/{part}.tsv", "\n".join(lines))
    study = import_corpus(tmp_path / "in", tmp_path / "data", split=split)
    speakers = [{u.speaker for u in study.data(name).utterances} for name in study.sets]
    assert sum(map(len, speakers)) == len(set().union(*speakers)) == (8 if split == "paper" else 6)
    assert [text for name in study.sets for text in texts(study, name).values()] == ["饼 干"] * (
        16 if split == "paper" else 12
    )
    assert study.lang == "zh"


def test_chat_folder_pairs_media_by_stem():
    from cogspeech.corpora import chat_folder
    from cogspeech.corpora.corpus import ReadOptions

    corpus = chat_folder.read(ROOT / "egs/mandarin/corpus", ReadOptions())
    assert len(corpus.recordings) == 40
    assert all(recording.audio.endswith(f"{recording.id}.opus") for recording in corpus.recordings)


@pytest.fixture
def kaldi_dir(tmp_path):
    speakers = ["1", "13", "a", "a-b", "b", "c"]
    for speaker in speakers:
        noise(tmp_path / f"in/wav/{speaker}.flac")
    write(tmp_path / "in/wav.scp", "".join(f"u{9 - n} wav/{s}.flac\n" for n, s in enumerate(speakers)))
    write(tmp_path / "in/utt2spk", "".join(f"u{9 - n} {s}\n" for n, s in enumerate(speakers)))
    write(tmp_path / "in/text", "".join(f"u{9 - n} HELLO\u3000THERE\r\n" for n in range(6)))
    return tmp_path / "in"


def test_kaldi_directory_is_split_by_speaker_and_valid(kaldi_dir, tmp_path):
    study = import_corpus(kaldi_dir, tmp_path / "data")
    assert sorted(u.speaker for name in study.sets for u in study.data(name).utterances) == [
        "1",
        "13",
        "a",
        "a-b",
        "b",
        "c",
    ]
    assert set(texts(study, "train").values()) == {"hello there"}
    assert "valid" in shell("utils/validate_data_dir.sh", tmp_path / "data/train")


def test_data_directory_tools(kaldi_dir, tmp_path):
    write(kaldi_dir / "text", "u9 a\nu8 b\nstray c\n")
    assert "no line for 'u4'" in shell("utils/validate_data_dir.sh", kaldi_dir, ok=False)
    shell("utils/fix_data_dir.sh", kaldi_dir)
    assert (kaldi_dir / "text").read_text() == "u8 b\nu9 a\n"
    assert "stray" in (kaldi_dir / ".backup/1/text").read_text()
    shell("utils/subset_data_dir.sh", "--first", 1, kaldi_dir, tmp_path / "one")
    shell("utils/subset_data_dir.sh", "--spk-list", write(tmp_path / "list", "1\n"), kaldi_dir, tmp_path / "two")
    shell("utils/combine_data.sh", tmp_path / "both", tmp_path / "one", tmp_path / "two")
    assert (tmp_path / "both/text").read_text() == "u8 b\nu9 a\n"
    assert "more than one" in shell("utils/combine_data.sh", tmp_path / "x", kaldi_dir, tmp_path / "one", ok=False)


def test_an_utterance_in_train_and_test_is_refused(kaldi_dir, tmp_path):
    for name in ("train", "test"):
        (tmp_path / "both" / name).parent.mkdir(exist_ok=True)
        (tmp_path / "both" / name).symlink_to(kaldi_dir)
    with pytest.raises(UserError, match="in both train and test"):
        import_corpus(tmp_path / "both", tmp_path / "data")


def test_an_added_corpus_loses_renamed_copies_and_test_people(tmp_path):
    def row(speaker, name, audio=None):
        return f"{speaker},ad,{audio or DEMO / f'audio/{name}.opus'},{'' if audio else DEMO / f'cha/{name}.cha'}\n"

    header = "speaker,label,audio,transcript\n"
    own = write(tmp_path / "own.csv", header + "".join(row(f"p{n}", f"00{n}-0") for n in range(1, 5)))
    samples, rate = soundfile.read(DEMO / "audio/001-0.opus")
    soundfile.write(tmp_path / "copy.mp3", 0.5 * samples[rate // 4 :], rate)
    added = (
        header
        + row("x", "", tmp_path / "copy.mp3")
        + f"y,ad,,{DEMO}/cha/002-0.cha\n"
        + row("z", "005-0")
        + row("p3", "006-0")
    )
    study = import_corpus(own, tmp_path / "data", folds=2)
    extra = import_corpus(write(tmp_path / "added.csv", added), tmp_path / "extra", apart_from=study.root)
    assert sorted(row["speaker"] for row in extra.recordings) == ["p3", "z"]
    for name in study.groups(2):
        split = study.split(name, 2, [extra.root / "all"])
        train, dev, test = ({u.speaker for u in utterances_in(part)} for part in (split.train, split.dev, split.test))
        assert "z" in train
        assert len(train | dev | test) == len(train) + len(dev) + len(test)


@pytest.mark.parametrize(
    ("name", "saved", "message"),
    [
        ("text", "a-1 x\na-1 x\nb-1 y\n", "'a-1' is listed twice"),
        ("feats.scp", "a-1 f.ark:4\nb-1 f.ark:9\nc-1 f.ark:14\n", "feats.scp: stale: 'c-1' is no utterance"),
        ("feats.scp", "a-1 f.ark:4\n", "feats.scp: stale: no line for 'b-1'"),
        ("cmvn.scp", "a c.ark:2\n", "cmvn.scp: stale"),
        ("wav.scp", "q q.wav\nr r.wav\n", "'q' has no segment"),
        ("text", "a-1 x\r\nb-1 y\r\n", "U+000D"),
        ("text", "a-1 x\n\nb-1 y\n", "an empty line"),
        ("utt2spk", "a-1 a\nb-1 b", "no line end"),
        ("text", "a-1 <s> x\nb-1 y\n", "holds <s>"),
        ("spk2gender", "a male\nb f\n", "'a' has the value 'male'"),
    ],
)
def test_what_kaldi_refuses_is_invalid_until_it_is_fixed(tmp_path, name, saved, message):
    tables = {
        "utt2spk": "a-1 a\nb-1 b\n",
        "spk2utt": "a a-1\nb b-1\n",
        "text": "a-1 x\nb-1 y\n",
        "wav.scp": "r r.wav\n",
    }
    for table, content in (tables | {"segments": "a-1 r 0 1\nb-1 r 1 2\n", name: saved}).items():
        write(tmp_path / table, content)
    printed = shell("utils/validate_data_dir.sh", tmp_path, ok=False)
    assert message in printed
    if "fix_data_dir" in printed:
        shell("utils/fix_data_dir.sh", tmp_path)
        shell("utils/validate_data_dir.sh", tmp_path)
