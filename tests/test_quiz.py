"""The quiz: its key is proved, and its file of answers is read and written as people type it."""

import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mediapulse import database, files, quiz
from mediapulse.course import BUNDLE

TABLES, QUESTIONS = quiz.load()
KEY = {question.number: question.right for question in QUESTIONS}
BRIEF = BUNDLE / "exercises/fanin/07_quiz/README.md"


def sheet(text):
    return quiz.read(quiz.FILE, text.encode())


def answers(text):
    return {number: letter for number in KEY if (letter := sheet(text).answer(number))}


def markdown(question):
    code = f"```{'sql' if question.sql else 'yaml'}\n{question.sql or question.yaml}```\n\n"
    choices = "".join(f"- **({letter})** {text}\n" for letter, text in question.choices.items())
    heading = f"### {question.number}. {question.title}\n\n"
    return f"{heading}{code if question.sql or question.yaml else ''}{question.text}\n\n{choices}"


@pytest.mark.parametrize("question", [q for q in QUESTIONS if "return" in q.text], ids=lambda q: q.title)
def test_running_the_sql_gives_the_right_choice_and_no_other(question, tmp_path):
    with database.locked(tmp_path) as connection:
        [(value,)] = connection.execute(TABLES + question.sql).fetchall()
    result = "NULL" if value is None else str(value)
    assert [letter for letter, text in question.choices.items() if text == result] == [question.right]


def test_dbt_agrees_with_the_questions_about_dbt(grader):
    source, by_hand = QUESTIONS[6:]
    own = {"sources.yml": source.yaml, "stg_kiosk.sql": "select 1 as n", "by_hand.sql": "from main.stg_kiosk"}
    manifest = grader.parse(files.starter() | {f"models/{path}": text.encode() for path, text in own.items()})
    assert not manifest.problems
    assert manifest.named("kiosk.sales")[0].table == source.choices[source.right]
    assert manifest.named("by_hand")[0].parents == []
    assert "before" in by_hand.choices[by_hand.right]


def test_the_brief_has_the_questions_and_the_exercises_no_explanation():
    assert BRIEF.read_text(encoding="utf-8").endswith(
        f"```sql\n{TABLES}```\n\n" + "\n".join(map(markdown, QUESTIONS))
    ), "\n".join(map(markdown, QUESTIONS))
    visible = b"".join(files.read_all(BUNDLE / "exercises" / "fanin").values()).decode()
    assert not [why for question in QUESTIONS for why in question.why.values() if why in visible]
    assert [entry.number for entry in sheet(files.starter()[quiz.FILE].decode()).entries] == list(KEY)


def test_each_wrong_choice_gets_its_own_explanation_and_no_other():
    every = [why for question in QUESTIONS for why in question.why.values()]
    for question in QUESTIONS:
        for letter in question.choices.keys() - {question.right}:
            text = "".join(f"{n}: {choice}\n" for n, choice in (KEY | {question.number: letter}).items())
            message = quiz.review(quiz.FILE, text.encode())
            assert [why for why in every if why in message] == [question.why[letter]]


@pytest.mark.parametrize(
    "line",
    [
        *("1: b", "1:b", "1b", "1 B", "1. b", "1) b", "(1) (b)", "1 - b", "1 – b", "1 -> b", "1=b", "1,b", "1:\tb  "),
        *("Q1: B", "q1 = 'b'", "Question 1: b.", "- 1: [b]", "**1.** **b**", "| 1 | b |", '"1": "b",', "01: b"),
        *("1: b # or c?", "1: b, because a union removes duplicates", "1: (b) 6", "1: 6", "1: answer b", "1: b?"),
        *("\ufeff1: b\r\n", "1:\xa0b", "1：b", "1:\n1: b", "1: b\n1: B", "# 1: a\n1: b", "Team Zoë\r1: b\r"),
        *("1: b (not a)", "1: b - a union is distinct", "1; b, I think", "1: `b` since it dedupes"),
    ],
)
def test_ways_to_say_b(line):
    assert answers(line) == {1: "b"}


@pytest.mark.parametrize(
    "line",
    [
        *("1:", "1: ?", "1: e", "1: ab", "1: b, c", "1: b/c", "1: b or c", "1: a b c d", "1: b and maybe c"),
        *("1: a full join", "1: b\n1: c", "# 1: b", "1: # b", "b", "11: b", "2026: b", "1: 5", "1: not b"),
    ],
)
def test_what_is_no_answer(line):
    assert answers(line) == {}


def test_answers_on_one_line_and_in_words():
    assert answers("1b 2:A, 3) d") == {1: "b", 2: "a", 3: "d"}
    assert answers("2: an error\n6: null\n7: kiosk.sales") == {2: "d", 6: "a", 7: "c"}


@pytest.mark.parametrize("content", [b"# Zo\xeb\n1: b", "1: b".encode("utf-16"), "1: b".encode("utf-16-le")])
def test_another_encoding_is_named(content, grade):
    result = grade(files.starter() | {quiz.FILE: content}, "fanin/quiz")
    assert result.status == "failed"
    assert "quiz_answers.txt: this file's encoding cannot be read. Save it as UTF-8." in result.message


def test_a_huge_file_is_refused(grade):
    assert "limit of 100 kB" in grade(files.starter() | {quiz.FILE: b"1: b\n" * 30_000}, "fanin/quiz").message


PIECES = [
    "1",
    "2",
    "3",
    "Q",
    ":",
    ".",
    ")",
    "(",
    ",",
    "'",
    "?",
    " ",
    "#",
    "a",
    "B",
    " or ",
    " note ",
    "\n",
    "\r\n",
    "\r",
]


@given(st.lists(st.sampled_from(PIECES), max_size=25).map("".join), st.integers(1, 3), st.sampled_from("abcd"))
def test_saving_an_answer_changes_that_answer_and_loses_no_note(text, number, letter):
    saved = sheet(text).with_answer(number, letter)
    assert answers(saved) == answers(text) | {number: letter}
    assert saved.count("note") == text.count("note")


def test_the_prompt_saves_as_it_goes_and_needs_no_solutions(workspace, cli, grade):
    shutil.rmtree(workspace.root / "solutions")
    file = workspace.project / quiz.FILE
    file.write_bytes("\ufeff# Zoë's\r\n1: b\r\n2: c, surely # ask\r\n3:\r\n".encode())

    first = cli("quiz", cwd=workspace.project, input="what\nA\nb\n\n")  # then the input ends
    assert first.returncode == 0, first.stderr
    assert "1/8" not in first.stdout
    assert "Choose one letter" in first.stdout
    assert f"Not quite. {QUESTIONS[2].why['b']}" in first.stdout
    assert "You have 2 of 8" in first.stdout
    assert file.read_bytes().decode() == "\ufeff# Zoë's\r\n1: b\r\n2: a  # was: c, surely # ask\r\n3: b\r\n"

    rest = cli("quiz", cwd=workspace.root, input="".join(f"{KEY[number]}\n" for number in range(3, 9)))
    assert "You have 8 of 8" in rest.stdout
    assert grade(files.read(workspace.project), "fanin/quiz").status == "passed"

    done = file.read_bytes()
    assert "1/8" in cli("quiz", "--all", cwd=workspace.root, input="q\n").stdout
    assert file.read_bytes() == done


def test_the_prompt_leaves_a_file_that_it_cannot_read(workspace, cli):
    file = workspace.project / quiz.FILE
    file.write_bytes(content := "1: c".encode("utf-16"))
    result = cli("quiz", cwd=workspace.root, input="b\n")
    assert (result.returncode, file.read_bytes()) == (2, content)
    assert "Save it as UTF-8" in result.stderr
