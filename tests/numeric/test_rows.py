import pytest

from workings.derivations.errors import InputError
from workings.numeric import rows
from workings.numeric.rows import read_columns, read_rows


@pytest.fixture
def saved(tmp_path):
    def save(text):
        path = tmp_path / "points.csv"
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return path

    return save


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1.5,-2\n30,4.25\n",
        "1.5,-2\r30,4.25",
        "\ufeffX;Y\r\n1,5;-2\r\n\r\n30;4,25\r\n;\r\n",
        "Corners, first try\n\ny (px)\tx (px)\n-2\t1.5\n4.25\t30\n",
        "sep=;\nExported;2024\nid;x;y;\n;mm;mm;\n1;1.5;−2;\n2;3e1;4.25;\n",
        '"x", "y"\n"1,5", "-2"\n"30", "4,25"\n',
        "```csv\n# from the detector\n  1.5   -2\n 30  4.25\n```\n",
        "# x,y\n1.5,-2\n30,4.25\n",
        "u,v\n1.5,-2,doubtful\n30,4.25\n",
        ",x,y\n0,1.5,-2\n1,30,4.25\n",
        ",0,1\n0,1.5,-2\n1,30,4.25\n",
        "0,1\n1.5,-2.0\n30.0,4.25\n",
        '"","V1","V2"\n"1",1.5,-2\n"2",30,4.25\n',
        "# x y\n1.5 -2\n30 4.25\n",
        "#,x,y\n1,1.5,-2\n2,30,4.25\n",
        "id,pos_y,pos_x,score\n1,-2,1.5,1\n2,4.25,30,1\n",
        "Run 3, 2024\nu,v\n1.5,-2\n30,4.25\n",
        "(1.5, -2)\n(30, 4.25)\n",
    ],
)
def test_every_way_to_save_a_table_gives_the_same_numbers(saved, text):
    assert read_columns(saved(text), "xy")[0].tolist() == [[1.5, -2], [30, 4.25]]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "is empty"),
        ("x,y\nNaN,NaN\n1,2\n", "line 2: x is 'NaN'"),
        ("x,y\n1,2\n\n3,\n4,5\n", "line 4: y is empty"),
        ("x,y\n1,2\n#DIV/0!,3\n", "line 3: x is '#DIV/0!'"),
        ("x,y\n#REF!,3\n1,2\n", "line 2: x is '#REF!'"),
        ("x,y\n1,1e999\n", "not a finite number"),
        ("x,y\n1,5,2,5\n", "4 cells where the table has 2"),
        ('x,y\n"1,234",5\n', "decimals or thousands"),
        ("x;y\n1.234;5,5\n", "decimals or thousands"),
        ("1,2,3\n4,5,6\n", "3 columns, and no header that names x,y"),
        ("x,y,x\n1,2,3\n", "two columns are named x"),
        ("some words\n", "no row of numbers"),
        ("x,y".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_fault_is_named_with_its_line(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_columns(saved(text), "xy")


def test_the_width_picks_the_layout(saved):
    numbers, lines = read_columns(saved("\n1 2 3 4\n"), "xy", "abcd")
    assert (numbers.tolist(), lines) == ([[1, 2, 3, 4]], [2])


def test_two_sets_of_names_are_not_taken_for_one(saved):
    path = saved("start_x,start_y,end_x,end_y\n1,2,3,4\n")
    assert read_columns(path, "xy", "abcd")[0].tolist() == [[1, 2, 3, 4]]


def test_a_first_point_is_no_header(saved):
    assert read_columns(saved("0,1\n2,3\n"), "xy")[0].tolist() == [[0, 1], [2, 3]]


def test_a_title_is_kept_apart_and_marks_are_no_comments(saved):
    table = read_rows(saved("Votes by ward and street\n# . #\n. # .\n"))
    assert [row.line for row in table.title] == [1]
    assert [row.cells for row in table.body] == [["#", ".", "#"], [".", "#", "."]]


def test_missing_and_oversized_files(saved, tmp_path, monkeypatch):
    with pytest.raises(InputError, match="cannot read"):
        read_rows(tmp_path / "absent.csv")
    monkeypatch.setattr(rows, "MOST_BYTES", 3)
    with pytest.raises(InputError, match="limit"):
        read_rows(saved("1,2,3"))
