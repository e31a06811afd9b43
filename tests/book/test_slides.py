"""Which parts of a page become slides."""

import importlib.util

from pages import ROOT

spec = importlib.util.spec_from_file_location("slides", ROOT / "_ext" / "slides.py")
slides = importlib.util.module_from_spec(spec)
spec.loader.exec_module(slides)

FIGURE = (
    '<figure class="ssl-figure"><img alt="Dots"><figcaption><p><strong>It helps.</strong> '
    'See <a href="02-b.html#x">48.2</a> and <a href="#y">below</a>.</p></figcaption></figure>'
)
TABLE = '<figure class="ssl-table"><figcaption><p>Scores</p></figcaption><table></table></figure>'


def cell(output="", tag=""):
    return (
        f'<div class="cell tag_{tag}"><div class="cell_input"><div class="highlight">x = 1</div>'
        f'</div><div class="cell_output">{output}</div></div>'
    )


def page(body):
    return (
        "<section><h1>48.1 Title</h1><p>Some points. <b>Do they help?</b> We will see.</p>"
        f"<section><h2>Heading</h2>{body}</section>"
        f"<section><h2>Exercises</h2>{cell(FIGURE)}</section></section>"
    )


def deck(body):
    made = slides.slides_of(page(body))
    return [(s.kind, s.title, " ".join(slides.parse(s.body).get_text(" ").split())) for s in made]


def test_a_deck_opens_with_the_question_and_leaves_out_prose_tables_and_exercises():
    body = f'<p>Prose.</p><div class="math">a = b</div>{cell(TABLE)}{cell(FIGURE, "no-slide")}'
    assert deck(body) == [("title", "48.1 Title", "Some points. Do they help?")]


def test_a_numbered_equation_brings_its_step_and_its_sentences():
    body = (
        '<p>We have</p><div class="math">a = b</div><p>By Eq. <a>48.1</a>, so</p>'
        r'<div class="math">b = c \tag{48.2}</div><p class="equation-code">In code</p>'
        "<p>where c &lt; 1. More follows.</p>"
    )
    text = r"We have a = b By Eq. 48.1 , so b = c \tag{48.2} where c < 1."
    assert deck(body)[1:] == [("equation", "Heading", text)]


def test_marks_add_blocks_tables_prose_and_code():
    body = (
        "<!-- slide: k < 3 --><ul><li>One</li></ul><p>Unmarked.</p>"
        + cell(f"<p>Aside.</p>{TABLE}", "slide")
        + cell("<p>Said.</p>", "slide")
        + cell("<pre>1</pre>", "slide")
    )
    assert deck(body)[1:] == [
        ("text", "k &lt; 3", "One"),
        ("table", "Heading", "Scores"),
        ("text", "Heading", "Said."),
        ("text", "Heading", "x = 1 1"),
    ]


def test_notes_are_the_cue_and_then_the_prose_round_a_slide():
    body = f"<p>Before.</p>{cell(FIGURE)}<!-- notes: Ask first. --><p>After.</p>"
    slide = slides.slides_of(page(body))[1]
    assert slide.title == "It helps"
    assert slide.notes == ["<p><b>Ask first.</b></p>", "<p>Before.</p>", "<p>After.</p>"]


def test_links_lead_back_to_the_book():
    links = slides.parse(slides.document(page(cell(FIGURE)), "01-a")).select(".deck-fit a")
    assert [a["href"] for a in links] == ["../chapters/02-b.html#x", "../chapters/01-a.html#y"]


def test_a_full_stop_after_a_link_is_kept():
    paragraph = slides.parse("<p>See <a>Eq. 48.3</a>. Then <b>stop.</b> Go on.</p>").p
    assert slides.sentences(paragraph) == ["See <a>Eq. 48.3</a>.", "Then <b>stop.</b>", "Go on."]
