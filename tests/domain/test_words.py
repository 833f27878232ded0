from earwitness.domain.words import count_words


def test_every_kind_of_space_parts_words_and_nothing_else_does():
    for code in range(0x3040):
        if not 0x0E00 <= code <= 0x0E7F:  # Thai is written without spaces.
            text = f"Voilà{chr(code)}ça"
            assert count_words(text) == len(text.split()), hex(code)


def test_two_characters_of_a_script_without_spaces_are_a_word():
    assert count_words("It’s 東京大学") == 3
