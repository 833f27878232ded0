"""One dialogue, written out in each layout that Earwitness reads. Turns alternate, starting with a question."""

import csv
import html
import io
import json
import textwrap

import documents

ASKER, ANSWERER = "Dana Cole", "Ravi"


def _named(texts, names=(ASKER, ANSWERER)):
    return [(names[index % 2], text) for index, text in enumerate(texts)]


def _each(form, names=(ASKER, ANSWERER), between="\n\n", before=""):
    def write(texts):
        parts = (
            form.format(name=n, text=t, i=i + 1, clock=f"0:{i:02}") for i, (n, t) in enumerate(_named(texts, names))
        )
        return before + between.join(parts) + "\n"

    return write


def _pairs(texts):
    return list(zip(texts[::2], texts[1::2], strict=True))


def _delimited(rows, delimiter=","):
    stream = io.StringIO()
    csv.writer(stream, delimiter=delimiter).writerows(rows)
    return stream.getvalue()


def _wrapped(texts):
    return [
        line for name, text in _named(texts) for line in textwrap.wrap(f"{name}: {text}", 60, break_on_hyphens=False)
    ]


def _pieces(texts):
    """Each turn as two timed pieces."""
    for index, (name, text) in enumerate(_named(texts)):
        first, _, rest = text.partition(" ")
        yield from ((name, piece, 2 * index + half) for half, piece in enumerate((first, rest)) if piece)


def _cues(texts, form, mark="."):
    def clock(second):
        return f"00:{second // 60:02}:{second % 60:02}{mark}000"

    return "\n\n".join(
        form(name, text, at).format(f"{clock(at)} --> {clock(at + 1)}") for name, text, at in _pieces(texts)
    )


COVER = "Night work study\nDate: 3 March 2025\nInterviewer: Dana Cole\nLocation: Leeds\n\n"

LAYOUTS = {
    "labelled.txt": _each("{name}: {text}", between="\n"),
    "cover.txt": _each("{name}: {text}", ("Interviewer", "Participant"), before=COVER),
    "capitals.txt": _each("{name}:\t{text}", ("COLE", "P07")),
    "qa.txt": _each("{name}: {text}", ("Q", "A")),
    "qa-dots.txt": _each("{name}. {text}", ("Q", "A")),
    "tabs.txt": _each("{name}\t{text}", ("I", "R"), between="\n"),
    "dashes.txt": _each("{name} - {text}"),
    "brackets.txt": _each("[{name}] {text}"),
    "timed.txt": _each("[00:{clock}] {name}: {text}", between="\n"),
    "timed-after.txt": _each("{name} ({clock}): {text}"),
    "label-above.txt": _each("{name}:\n{text}"),
    "bare-names.txt": _each("{name}\n{text}"),
    "otter.txt": lambda texts: (
        _each("{name}  {clock}  \n{text}", before=COVER)(texts) + "\nTranscribed by https://otter.ai"
    ),
    "zoom-captions.txt": _each("[{name}] 14:{clock}\n{text}"),
    "wrapped.txt": lambda texts: "\n".join(_wrapped(texts)),
    "numbered.txt": lambda texts: "\n\n".join(f"{i}. {q}\n   - {a}" for i, (q, a) in enumerate(_pairs(texts), 1)),
    "numbered-answers.txt": lambda texts: "\n".join(
        f"{i}) {q}\nAnswer: {a}" for i, (q, a) in enumerate(_pairs(texts), 1)
    ),
    "initials.txt": lambda texts: "\n".join(
        f"{n}: {t}" for n, t in [*_named(texts[:2], (ASKER, "Ravi Shah")), *_named(texts[2:], ("DC", "Shah"))]
    ),
    "numbers.txt": _each("{name}: {text}", ("Interviewer", "007")),
    "only-questions.txt": lambda texts: "\n\n".join(f"Q: {q}\n\n{a}" for q, a in _pairs(texts)),
    "one-line.txt": _each("{name}: {text}", ("Interviewer", "Participant"), between=" "),
    "f4.txt": _each("{i}\t{name}: {text} #00:0{clock}-3#", ("I", "B")),
    "trint.txt": _each("{name} [00:0{clock}] {text}"),
    "rev.txt": _each("{name}: (0{clock})\n{text}"),
    "premiere.txt": _each("00:0{clock}:12 - 00:0{clock}:20\n{name}\n{text}"),
    "zoom-chat.txt": _each("10:0{clock} From {name} to Everyone:\n\t{text}", between="\n"),
    "dial-in.vtt": lambda texts: (
        "WEBVTT\n\n" + _cues(texts, lambda n, t, at: f"{{}}\n{n.replace(ANSWERER, '+1 555 0101')}: {t}")
    ),
    "wide-pairs.csv": lambda texts: _delimited(
        [["pid", *(f"{part}_{i}" for i in range(len(texts) // 2) for part in ("question", "answer"))], ["P1", *texts]]
    ),
    "sorted.csv": lambda texts: _delimited(
        [("turn", "speaker", "text"), *sorted(((i, *t) for i, t in enumerate(_named(texts))), key=lambda row: row[1])]
    ),
    "gemini.json": lambda texts: json.dumps(
        {"contents": [{"role": n, "parts": [{"text": t}]} for n, t in _named(texts, ("model", "user"))]}
    ),
    "words.json": lambda texts: json.dumps(
        {
            "results": {
                "words": [{"word": w, "speaker": n, "start": 1, "end": 2} for n, t in _named(texts) for w in t.split()]
            }
        }
    ),
    "bold.md": _each("**{name}:** {text}", before="# Talk\n\n**Date:** 2025-03-03\n\n---\n\n"),
    "bold-bare.md": _each("**{name}** {text}"),
    "front-matter.md": _each("**{name}**: {text}", before="---\ntitle: Talk\ndate: 2025-03-03\n---\n"),
    "headings.md": _each("### {name}\n\n{text}", before="# Talk\n\n"),
    "question-headings.md": lambda texts: "\n\n".join(f"## {q}\n\n{a}" for q, a in _pairs(texts)),
    "table.md": _each("| {name} | {text} |", between="\n", before="| Speaker | Text |\n|---|---|\n"),
    "page.html": lambda texts: (
        "<!doctype html><title>T</title><style>p{}</style><h1>Talk</h1>"
        + "".join(f"<p><strong>{n}</strong>: {html.escape(t)}" for n, t in _named(texts))
    ),
    "list.html": lambda texts: "<dl>" + "".join(f"<dt>{n}</dt><dd>{html.escape(t)}</dd>" for n, t in _named(texts)),
    "table.html": lambda texts: "<table>" + "".join(f"<tr><td>{n}<td>{html.escape(t)}" for n, t in _named(texts)),
    "paragraphs.docx": lambda texts: documents.word(
        ("Title", "Talk"), "Date: 3 March", *(f"{n}: {t}" for n, t in _named(texts))
    ),
    "bold.docx": lambda texts: documents.word(*([(n, True), (f" {t}", False)] for n, t in _named(texts))),
    "teams.docx": lambda texts: documents.word(
        "Talk-Meeting Recording",
        "March 3, 2025, 2:00PM",
        "31m 4s",
        f"{ASKER} started transcription",
        *([(f"\n{n}   ", True), (f"0:{i:02}\n{t}", False)] for i, (n, t) in enumerate(_named(texts))),
    ),
    "teams-old.docx": lambda texts: documents.word(
        *(f"0:0:{at}.0 --> 0:0:{at}.900\n{n}\n{t}" for n, t, at in _pieces(texts))
    ),
    "table.docx": lambda texts: documents.word((("Date", "3 March"), ("Location", "Leeds")), "", tuple(_named(texts))),
    "header-table.docx": lambda texts: documents.word(
        "Talk", (("Time", "Speaker", "Text"), *(("0:01", *t) for t in _named(texts)))
    ),
    "numbered.docx": lambda texts: documents.word(*(b for q, a in _pairs(texts) for b in (("List Number", q), a))),
    "text.pdf": lambda texts: documents.pdf(
        *(
            ["Confidential", *half, f"Page {i} of 2"]
            for i, half in enumerate((_wrapped(texts)[:3], _wrapped(texts)[3:]), 1)
        )
    ),
    "zoom.vtt": lambda texts: "WEBVTT\n\n" + _cues(texts, lambda n, t, at: f"{at + 1}\n{{}}\n{n}: {t}"),
    "teams.vtt": lambda texts: (
        "WEBVTT\n\nNOTE made by\na recorder\n\n"
        + _cues(
            texts,
            lambda n, t, at: (
                f"0f6e1a2b-aaaa-bbbb-cccc-1234567890ab/{at}-0\n{{}} align:start\n<v {n}>{html.escape(t)}</v>"
            ),
        )
    ),
    "changes.srt": lambda texts: _cues(texts, lambda n, t, at: f"{at + 1}\n{{}}\n{'' if at % 2 else f'{n}: '}{t}", ","),
    "whisperx.srt": lambda texts: _cues(texts, lambda n, t, at: f"{at + 1}\n{{}}\n[SPEAKER_0{at // 2 % 2}]: {t}", ","),
    "turns.csv": lambda texts: _delimited([("speaker", "text"), *_named(texts)]),
    "titled.csv": lambda texts: _delimited([("Night work",), (), (" Speaker ", "TEXT "), *_named(texts), ()], ";"),
    "row-ids.tsv": lambda texts: _delimited(
        [("id", "who", "said"), *((i, *t) for i, t in enumerate(_named(texts)))], "\t"
    ),
    "no-header.csv": lambda texts: _delimited(_named(texts)),
    "unknown-header.csv": lambda texts: _delimited([("Kto", "Wypowiedź"), *_named(texts)]),
    "pairs.csv": lambda texts: _delimited(
        [("participant_id", "question", "answer"), *(("P1", *p) for p in _pairs(texts))]
    ),
    "interviews.csv": lambda texts: _delimited([("id", "transcript"), ("007", LAYOUTS["qa.txt"](texts))]),
    "json-cells.csv": lambda texts: _delimited([("id", "dialogue"), ("1", LAYOUTS["list.json"](texts))]),
    "turns.xlsx": lambda texts: documents.excel(
        Notes=[["Read me"]], Talk=[["Study"], [], ["Speaker", "Text"], *_named(texts)]
    ),
    "column.xlsx": lambda texts: documents.excel(Talk=[[f"{n}: {t}"] for n, t in _named(texts)]),
    "chat.json": lambda texts: json.dumps(
        {
            "messages": [{"role": "system", "content": "Be brief."}]
            + [{"role": n, "content": t} for n, t in _named(texts, ("user", "assistant"))]
        }
    ),
    "parts.jsonl": lambda texts: json.dumps(
        {
            "messages": [
                {"role": n, "content": [{"type": "text", "text": t}]} for n, t in _named(texts, ("assistant", "user"))
            ]
        }
    ),
    "sharegpt.json": lambda texts: json.dumps(
        [{"conversations": [{"from": n, "value": t} for n, t in _named(texts, ("gpt", "human"))]}], indent=1
    ),
    "list.json": lambda texts: json.dumps([{"speaker": n, "message": t} for n, t in _named(texts)]),
    "lines.jsonl": lambda texts: "\n".join(
        json.dumps({"interview_id": 7, "speaker": n, "utterance": t}) for n, t in _named(texts)
    ),
    "wrapped.json": lambda texts: json.dumps(
        {"data": {"interviews": {"a": {"dialogue": [list(t) for t in _named(texts)]}}}}
    ),
    "strings.json": lambda texts: json.dumps({"id": "a", "transcript": [f"{n}: {t}" for n, t in _named(texts)]}),
    "one-string.jsonl": lambda texts: json.dumps({"transcript_id": "a", "text": LAYOUTS["qa.txt"](texts)}),
    "pairs.json": lambda texts: json.dumps({"qa": [{"question": q, "answer": a} for q, a in _pairs(texts)]}),
    "parallel.json": lambda texts: json.dumps({"speaker": [n for n, _ in _named(texts)], "utt": list(texts)}),
    "segments.json": lambda texts: json.dumps(
        {
            "text": "all",
            "segments": [
                {"id": at, "start": at, "end": at + 1, "speaker": n, "text": f" {t}"} for n, t, at in _pieces(texts)
            ],
        }
    ),
    "speaker-map.json": lambda texts: json.dumps(
        {
            "speakers": [{"id": 0, "name": ASKER}, {"id": 1, "name": ANSWERER}],
            "segments": [
                {"start": at, "end": at + 1, "speaker": at // 2 % 2, "text": t} for _, t, at in _pieces(texts)
            ],
        }
    ),
    "prepared_input.json": lambda texts: json.dumps(
        {
            "schema_version": "1.0",
            "personality_id": "p",
            "personality": {},
            "interviews": [
                {
                    "interview_id": "i",
                    "sequence": 0,
                    "qa_pairs": [
                        {"qa_id": str(i), "question": q, "response": a, "tags": []}
                        for i, (q, a) in enumerate(_pairs(texts))
                    ],
                }
            ],
        }
    ),
    "playground.json": lambda texts: json.dumps(
        {
            "insights": [],
            "participants": [
                {
                    "name": "R",
                    "transcript": [{"role": n, "content": t} for n, t in _named(texts, ("interviewer", "participant"))],
                }
            ],
        }
    ),
}


def written(name, texts):
    content = LAYOUTS[name](texts)
    return content if isinstance(content, bytes) else content.encode()
