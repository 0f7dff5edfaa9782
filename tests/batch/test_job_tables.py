"""Reading job tables as spreadsheets save them, and writing results that are safe in one."""

import csv
import io
import random
import re

import pytest

from handful import HandfulError
from handful.cli.batch.cells import parser_of, plain_number
from handful.cli.batch.dispatch import Backlog
from handful.cli.batch.jobs import Layout, plan
from handful.cli.batch.sheet import read_sheet, write_sheet

PLAIN = 'mesh,prompt,seed,hand_size\nprops/café.glb,"drink, then stop",3,1.25\nmug.glb,lift it,12345,\n'
SEMICOLONS = "mesh;prompt;seed;hand_size\nprops/café.glb;drink, then stop;3,0;1,25\nmug.glb;lift it;12 345;\n"
SAVED = {
    "plain": PLAIN.encode(),
    "excel": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "windows": PLAIN.replace("/", "\\").encode("cp1252"),
    "old mac": PLAIN.replace("\n", "\r").encode(),
    "unicode text": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "german": SEMICOLONS.encode("cp1252"),
    "sep line": f"sep=;\n{SEMICOLONS}".encode("utf-8-sig"),
    "title and blanks": f"My jobs,,,\n\n{PLAIN},,,\n\n".replace("\nmug", "\n, , ,\nmug").encode(),
    "headings": PLAIN.replace("mesh,prompt,seed,hand_size", "MESH, Prompt ,--seed,Hand Size,Remarks,").encode(),
    "pandas": PLAIN.replace(",3,", ",3.0,").replace("12345", "12345.0").encode(),
    "joined": PLAIN.replace("\nmug", "\nmesh,prompt,seed,hand_size\nmug").encode(),
    "line break": PLAIN.replace("then ", "then\n").encode(),
}


def entries_of(folder, table, encoding=None):
    path = folder / "jobs.csv"
    path.write_bytes(table if isinstance(table, bytes) else table.encode())
    return plan(read_sheet(path, encoding), Layout(path, folder / "out", folder, ".npz"))


def options_of(entry):
    assert entry.fault == ""
    return parser_of(entry.job.command).parse_args(entry.job.arguments)


@pytest.mark.parametrize("form", SAVED)
def test_every_way_of_saving_gives_the_same_jobs(tmp_path, form):
    options = [options_of(entry) for entry in entries_of(tmp_path, SAVED[form])]
    assert [(row.mesh, row.prompt, row.seed, row.hand_size) for row in options] == [
        (tmp_path / "props" / "café.glb", "drink, then stop", 3, 1.25),
        (tmp_path / "mug.glb", "lift it", 12345, 1.0),
    ]
    assert [row.output for row in options] == [entry.job.outputs[0] for entry in entries_of(tmp_path, PLAIN)]


@pytest.mark.parametrize(
    ("encoding", "letters"),
    [("cp1252", "éèàüößñçøÉ€abc"), ("utf-8", "éüßñ€杯子ёжабв😀abc"), ("utf-16", "éü杯子ёж😀abc")],
)
def test_any_name_survives_its_encoding(tmp_path, encoding, letters):
    rng = random.Random(0)
    for _ in range(40):
        name = "".join(rng.choices(letters, k=rng.randint(1, 12))) + ".glb"
        (entry,) = entries_of(tmp_path, f"mesh,prompt\n{name},lift\n".encode(encoding))
        assert entry.row.cells["mesh"] == name


def test_another_code_page_can_be_named(tmp_path):
    (entry,) = entries_of(tmp_path, "mesh;prompt\nящик.glb;lift\n".encode("cp1251"), "cp1251")
    assert entry.job.subject.name == "ящик.glb"
    with pytest.raises(HandfulError, match="cannot be read as klingon"):
        entries_of(tmp_path, PLAIN, "klingon")


def test_flags_lists_and_repeats(tmp_path):
    mesh, photo = entries_of(
        tmp_path,
        "mesh;prompt;photo;mid air;allow faults;hand;prop;performer;box;add\n"
        "a.glb;--help;;WAHR;no;Left;Jug | -Lid;0,1 -0,5 -1e-2 90;;\n"
        ";;b.jpg;;;;;;(1, 2, 30, 40);5,6|7 8\n",
    )
    mesh, photo = options_of(mesh), options_of(photo)
    assert (mesh.prompt, mesh.mid_air, mesh.allow_faults, mesh.hand) == ("--help", True, False, "left")
    assert (mesh.prop, mesh.performer) == (["Jug", "-Lid"], [0.1, -0.5, -0.01, 90])
    assert (photo.box, photo.add) == ([1, 2, 30, 40], [[5, 6], [7, 8]])


def test_numbers_come_back_from_any_locale():
    rng = random.Random(1)
    for _ in range(500):
        text = f"{rng.uniform(-1, 1) * 10 ** rng.randint(0, 9):,.{rng.choice([1, 2, 4])}f}"
        for marks in (",.", ".,", " ,", "'."):
            spelled = text.translate(str.maketrans(",.", marks))
            assert float(plain_number(spelled, marks[1] == ",")) == float(text.replace(",", ""))


@pytest.mark.parametrize(
    ("row", "reason"),
    [
        ("a.glb,lift,1.5", "Column seed must be a whole number, not '1.5'"),
        ("a.glb,lift,1.000", "must be a whole number"),
        ("a.glb,lift,1.23457E+11", "must be a whole number"),
        ('a.glb,lift,"1,000"', "could be 1000 or 1.000"),
        ("a.glb,lift,,perhaps", "Column mid_air must be yes or no"),
        ("a.glb,lift,,,1 2 3", "must hold 4 numbers"),
        ("a.glb,lift,,,1 2 3 --allow-faults", "must hold numbers"),
        ("a.glb,lift,,,,b.jpg", "both a mesh and a photo"),
        (",lift,,,,b.jpg", "Column prompt does not apply to a photo"),
        ("a.glb,,1", "It has no prompt"),
        ("a.glb,lift,,,,,a.txt", "Cannot write a.txt"),
        ("a.glb,lift,,,,,,and pour", "more cells than the header"),
        ('a.glb,"lift,1', "a quote that is never closed"),
        ("a\0.glb,lift", "cannot be a file's name"),
    ],
)
def test_a_bad_row_says_why_and_costs_no_other(tmp_path, row, reason):
    header = "mesh,prompt,seed,mid_air,performer,photo,output"
    before, bad, after = entries_of(tmp_path, f'{header}\nb.glb,lift\n{row}\nc.glb,"lift, then pour"\n')
    assert (bad.row.line, bad.job) == (3, None)
    assert reason in bad.fault
    assert (options_of(before).prompt, options_of(after).prompt) == ("lift", "lift, then pour")


@pytest.mark.parametrize(("table", "reason"), [("", "needs a header"), ("mesh,prompt\n,\n", "has no rows")])
def test_a_table_without_jobs_is_refused(tmp_path, table, reason):
    with pytest.raises(HandfulError, match=reason):
        entries_of(tmp_path, table)


def test_damaged_tables_give_rows_or_a_sentence(tmp_path):
    rng, read = random.Random(2), 0
    for _ in range(300):
        table = bytearray(rng.choice(list(SAVED.values())))
        for _ in range(rng.randint(1, 6)):
            table[rng.randrange(len(table))] = rng.choice(b'\0\n\r",;-./\\\x81\xff0')
        try:
            entries = entries_of(tmp_path, bytes(table))
        except HandfulError as error:
            assert str(error).endswith(".")
        else:
            read += 1
            assert all(bool(entry.job) != bool(entry.fault) for entry in entries)
    assert read > 50


def test_no_row_writes_over_another_or_over_an_input(tmp_path):
    rows = ["a.glb,lift,0,take", "a.glb,lift,1,sub/../TAKE.npz", "a.glb,lift,,take.npz", "a.glb,lift,2,b.glb"]
    first, rival, twin, harmful, _ = entries_of(tmp_path, "\n".join(["mesh,prompt,seed,output", *rows, "b.glb,,"]))
    assert first.job.outputs == (tmp_path / "take.npz",)
    assert twin.job is first.job
    assert rival.fault.startswith("Line 2 writes TAKE.npz too")
    assert harmful.fault.startswith("b.glb is an input")


def test_unnamed_outputs_differ_and_do_not_depend_on_the_order_of_rows(tmp_path):
    rows = ["a/mug.glb,lift,", "b/mug.glb,lift,", "a/mug.glb,lift!,", "a/mug.glb,lift,left", f"x.glb,{'../é:' * 200},"]
    forwards, backwards = (
        [entry.job.outputs[0] for entry in entries_of(tmp_path, "\n".join(["mesh,prompt,hand", *order]))]
        for order in (rows, rows[::-1])
    )
    assert forwards == backwards[::-1]
    assert len(set(forwards)) == len(rows)
    assert all(path.parent == tmp_path / "out" and re.fullmatch(r"[\w-]{,80}\.npz", path.name) for path in forwards)


def test_each_mesh_stays_with_one_worker_until_none_is_untouched(tmp_path):
    rows = [f"{mesh}.glb,lift,{seed}" for seed in range(3) for mesh in "abc"]
    backlog = Backlog(entry.job for entry in entries_of(tmp_path, "\n".join(["mesh,prompt,seed", *rows])))
    taken = [backlog.take(turn % 2).subject.stem for turn in range(9)]
    assert ("".join(taken[::2]), "".join(taken[1::2])) == ("aaacc", "bbbc")
    assert not backlog


@pytest.mark.parametrize("delimiter", ",;")
def test_no_cell_of_the_results_is_a_formula_whichever_separator_a_spreadsheet_expects(tmp_path, delimiter):
    texts = ["=1+1", "+1", "-1", "@A1", "\t=1", " =1", "a;=1", "a,=1", 'a;"=1"', "a\n=1", "a\t=1"]
    write_sheet(tmp_path / "results.csv", ["text", "number"], [[text, 1.5] for text in texts], delimiter)
    table = (tmp_path / "results.csv").read_bytes()
    assert table.startswith(b"\xef\xbb\xbf")
    assert table.endswith(b";1,5\r\n" if delimiter == ";" else b",1.5\r\n")
    for expected in ",;\t":
        rows = list(csv.reader(io.StringIO(table.decode(), newline=""), delimiter=expected))
        assert len(rows) == 1 + len(texts)
        assert not [cell for row in rows for cell in row if cell.lstrip(' "').startswith(tuple("=+-@"))]


def test_a_cell_gives_people_whose_names_may_have_spaces(tmp_path):
    table = "mesh;prompt;person\na.glb;lift it;Anna Lee 0 0,5 0 0 | Ben 0 -0,5 0 180\na.glb;lift it;--tie 0 0 0 0"
    good, bad = entries_of(tmp_path, table)
    assert options_of(good).person == [["Anna Lee", 0, 0.5, 0, 0], ["Ben", 0, -0.5, 0, 180]]
    assert "a name and 4 numbers" in bad.fault
