import pytest
from openpyxl import Workbook, load_workbook

import coded
from earwitness.domain.errors import InputError
from earwitness.domain.passages.codebook import check_codes
from earwitness.workflows.passages import codebook_files


@pytest.fixture
def read(tmp_path):
    def reading(text, name="codes.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        found = codebook_files.read(tmp_path / name)
        check_codes(found.codes)
        return found

    return reading


def tree(found):
    return [(code.parent, code.label) for code in found.codes]


def qdc(codes, before=""):
    return f'{before}<CodeBook xmlns="urn:QDA-XML:codebook:1.0"><Codes>{codes}</Codes></CodeBook>'


MONEY = [("", "Money"), ("Money", "Rent"), ("Money", "Food"), ("", "Family"), ("Family", "Sister")]


@pytest.mark.parametrize(
    "text",
    [
        "Code,Parent\nMoney,\nRent,Money\nFood,money\nFamily,\nSister,Family\n",
        "Theme;Code\nMoney;Rent\n;Food\nFamily;Sister\n",
        "Our codebook\n\nCategory,Code name\nMoney,\n,Rent\n,Food\nFamily,\n,Sister\n",
        "Code\tTheme\nRent\tMoney\nFood\tMoney\nSister\tFamily\n",
        "Code,,Frequency\n○ Money,,1\n,○ Rent,2\n,○ Food,3\n○ Family,,4\n,○ Sister,5\n",
        "Code,Sub-code\nMoney,Rent\n,Food\nFamily,Sister\n",
        "Name\nNodes\\\\Money\\Rent\nNodes\\\\Money\\Food\nNodes\\\\Family\\Sister\n",
        "Code\nMoney: Rent\nMoney: Food\nFamily\nFamily: Sister\n",
        "Id,Parent Id,Title\n1,,Money\n2,1,Rent\n3,1,Food\n4,,Family\n5,4,Sister\n",
    ],
)
def test_parents_are_read_however_they_are_written(read, text):
    assert tree(read(text)) == MONEY


def test_a_blank_parent_is_explained_whichever_way_it_is_read(read):
    once = read("Theme,Code\nMoney,Rent\n,Food\n")
    assert once.notes == ("A blank under “Theme” was read as the one above it, in 1 row.",)
    every_time = read("Theme,Code\nMoney,Rent\nMoney,Food\n,Other\n")
    assert tree(every_time)[-1] == ("", "Other")
    assert every_time.notes == ("A blank under “Theme” was read as having none, in 1 row.",)


def test_a_description_belongs_to_the_level_on_its_left(read):
    found = read("Theme,Description,Code,Description\nMoney,All costs,Rent,Of a home\n")
    assert [code.anchor for code in found.codes] == ["All costs", "Of a home"]


def test_a_name_that_is_too_long_is_kept_in_the_definition(read):
    name = "very " * 50 + "long"
    assert read(f"Code,Definition\n{name},Rare\n").codes[0].anchor == f"{name}\nRare"


def test_a_lone_colon_is_part_of_a_name(read):
    assert tree(read("Code\nRatio 1:2\nOther\n")) == [("", "Ratio 1:2"), ("", "Other")]


def test_definitions_examples_and_keys_are_kept_and_other_columns_are_named(read):
    found = read(
        "Code,Definition,Inclusion criteria,Exclusion criteria,Example quotes,Key,Count\n"
        'Rent,What a home costs,Deposits,Mortgages,"- it went up\n- too dear",q,4\n'
        ",,,,we fell behind,,\nFood,,,,,s,1\n"
    )
    rent, food = found.codes
    assert rent.anchor == "What a home costs\nInclusion criteria: Deposits\nExclusion criteria: Mortgages"
    assert rent.examples == ("it went up", "too dear", "we fell behind")
    assert (rent.key, food.key) == ("Q", "")
    assert all(any(words in note for note in found.notes) for words in ("“Count”", "row 3", "“s” for “Food”"))


def test_deep_and_repeated_codes_stay_apart(read):
    found = read(
        qdc(
            '<Code name="A"><Code name="B"><Code name="Other"/></Code><Code name="Other"/></Code>'
            '<Code name="C"><Code name="other"/></Code><Code name="C"/><Code name="Proposed: x"/>'
        ),
        "codes.qdc",
    )
    assert tree(found) == [
        *(("", "A"), ("A", "B"), ("A", "B: Other"), ("A", "A: Other")),
        *(("", "C"), ("C", "C: other"), ("", "C (2)"), ("", "Proposed - x")),
    ]
    assert "one level of parents" in found.notes[0]
    assert "“C (2)”" in found.notes[1]


@pytest.mark.parametrize(
    ("text", "name", "said"),
    [
        ("Apples,Pears\n1,2\n", "c.csv", "no column of codes"),
        ("Code,Definition\n", "c.csv", "no codes"),
        ("Code,Parent\nA,B\nB,A\n", "c.csv", "row 2: .* among its own parents"),
        ("Code,Parent\nA,\nB,\nX,A\nX,B\nY,X\n", "c.csv", "row 6: .* either of two"),
        ("<CodeBook><Codes>", "c.qdc", "damaged"),
        ("<html/>", "c.qdc", "not a REFI-QDA codebook"),
        (qdc('<Code name="&a;"/>', '<!DOCTYPE CodeBook [<!ENTITY a "b">]>'), "c.qdc", "document type"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(read, text, name, said):
    with pytest.raises(InputError, match=f"{name}.*{said}"):
        read(text, name)


def test_the_sheet_of_codes_is_found_in_a_workbook(tmp_path):
    book = Workbook()
    book.active.append(["Name", "Notes"])
    book.active.append(["Ana", "coder"])
    sheet = book.create_sheet("Codebook")
    sheet.append(["Code", "Description"])
    sheet.append([101, "Rent"])
    book.save(tmp_path / "c.xlsx")
    found = codebook_files.read(tmp_path / "c.xlsx")
    assert [(code.value, code.anchor) for code in found.codes] == [("101", "Rent")]
    assert "Not read: “Sheet”" in found.notes[0]


@pytest.mark.parametrize("suffix", codebook_files.WRITTEN_SUFFIXES)
def test_a_written_codebook_comes_back(tmp_path, suffix):
    odd = {"value": "=1+1", "anchor": "<b>Two</b>\nlines & more", "examples": ["كان غاليا 🙂", "b"], "parent": "Family"}
    criterion = coded.rubric([*coded.CODES, odd, {"value": "a\\b: c"}]).criteria[0]
    path = tmp_path / f"codes{suffix}"
    codebook_files.write(criterion, path)
    found = codebook_files.read(path)
    assert found.notes == ()
    for back, code in zip(found.codes, criterion.options, strict=True):
        assert (back.label, back.anchor, back.examples, back.parent) == (
            code.label,
            code.anchor,
            code.examples,
            code.parent,
        )
        assert back.key == ("" if suffix == ".qdc" else code.key)
    if suffix == ".xlsx":
        assert load_workbook(path).active["A5"].data_type == "s"
