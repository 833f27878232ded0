import pytest

from earwitness.domain.studies.excerpts import Interview
from earwitness.domain.studies.greetings import count_greetings
from earwitness.domain.transcripts.transcript import Outline, Role, Turn

STORY = "We left the valley in the spring after the mill closed, and my father took work on the boats for six years."
TALK = ("What happened next?", STORY)


def found(*exchanges):
    turns = []
    for question, answer in exchanges:
        turns += [Turn("A", Role.INTERVIEWER, question), Turn("B", Role.PARTICIPANT, answer)]
    return count_greetings(turns, Interview("", Outline.of(turns)).exchanges)


@pytest.mark.parametrize(
    ("opening", "closing"),
    [
        (("Hello, are you ready?", "Yes."), ("Thank you for your time.", "You’re welcome.")),
        (("Goedemorgen, welkom.", "Hoi."), ("Dank je wel.", "Graag gedaan.")),
        (("Bonjour, madame.", "Bonjour."), ("Merci beaucoup.", "Avec plaisir.")),
        (("Guten Tag, Frau Alt.", "Hallo."), ("Vielen Dank.", "Tschüss.")),
        (("Buenos días, ¿cómo está?", "Bien."), ("Eso es todo.", "Adiós.")),
    ],
)
def test_each_language_has_its_greeting_and_farewell_found(opening, closing):
    assert found(opening, TALK, TALK, closing) == (1, 1)


def test_another_language_is_left_alone():
    assert found(("Dzień dobry.", "Dzień dobry."), TALK, ("Dziękuję.", "Do widzenia.")) == (0, 0)


def test_a_courtesy_with_a_real_answer_stays():
    assert found(("Hello. Where did you grow up?", STORY), TALK, ("Anything else?", f"Thanks. {STORY}")) == (0, 0)


def test_a_long_answer_with_no_punctuation_is_not_one_courtesy():
    assert found(("hello", f"hi {STORY} {STORY}".replace(".", "")), TALK) == (0, 0)


def test_short_answers_are_not_greetings_in_themselves():
    assert found(("Your age?", "Forty."), TALK, ("Thank you. And your town?", "Leeds.")) == (0, 0)


def test_a_wordy_greeting_goes_as_a_curt_one_does():
    gushing = (
        "Hello there, and thank you so much for having me on this fine and sunny morning! I am really excited to be "
        "here and to share whatever I can with you today. Ask away."
    )
    assert found(("Welcome to the study.", gushing), TALK) == found(("Welcome to the study.", "Hi."), TALK) == (1, 0)


def test_what_precedes_a_greeting_or_follows_a_farewell_goes_with_it():
    assert found(("Right.", "Yes."), ("Hello.", "Hello."), TALK, ("Goodbye.", "Bye."), ("Mm.", "Mm.")) == (2, 2)


def test_nothing_is_taken_from_the_middle():
    assert found(TALK, ("Hello, can you hear me?", "Yes."), ("Thanks.", "Bye."), TALK) == (0, 0)


def test_no_exchange_is_counted_twice():
    assert found(("Hello, and thanks.", "Hi. Bye.")) == (1, 0)


@pytest.mark.parametrize(
    "exchange",
    [
        ("Did you ever miss work for that?", "Yes. Twice last winter."),
        ("Who depends on you?", "I take care of my mother."),
        ("Did you have enough to eat?", "Only thanks to the food bank."),
        ("Did the surgeon ask for your consent?", "No."),
        ("Hello, how old are you?", "Forty."),
        ("Did the money come?", "Yes, thanks."),
        ("Thank you. Tell me about your mornings.", "I walk the dog."),
        ("Is there anything else you take for the pain?", "No."),
        ("Anything else?", "Yes, the buses cost too much."),
        ("Hoe ging de operatie?", "Het was een succes."),
        ("Comment avez-vous tenu ?", "Grâce à Dieu, et merci aux voisins."),
        ("Wie war die Ankunft?", "Wir waren nicht willkommen."),
        ("Hoe was de aankomst?", "We waren niet welkom."),
        ("Et votre arrivée ?", "Je n'étais pas la bienvenue."),
        ("¿Y la llegada?", "No éramos bienvenidos."),
        ("¿Cómo comieron?", "Gracias al banco de alimentos."),
    ],
)
def test_a_real_answer_stays_however_short_and_whatever_its_words(exchange):
    assert found(exchange, TALK, exchange) == (0, 0)
    assert found(exchange, ("Hello.", "Hello."), TALK, ("Goodbye.", "Bye."), exchange) == (0, 0)
    assert found(("Hello.", "Hello."), exchange, TALK, exchange, ("Goodbye.", "Bye.")) == (1, 1)


def test_declining_to_add_anything_is_part_of_the_farewell():
    last_words = ("Is there anything you would like to add?", "Um, no, I think we have covered it all.")
    assert found(TALK, last_words, ("Thank you for your time.", "Sure.")) == (0, 2)
