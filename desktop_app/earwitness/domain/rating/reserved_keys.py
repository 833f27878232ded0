"""The keys that the rating screen keeps for itself, so that no rubric can take them."""

SKIP = "S"
FLAG = "F"
NOTE = "N"
GUIDELINES = "G"
NOT_APPLICABLE = "X"
NEXT_TURN = "J"
PREVIOUS_TURN = "K"
NONE_OF_THESE = "0"
FIND_OPTION = "/"

RESERVED = {
    SKIP: "Skip",
    FLAG: "Flag",
    NOTE: "Note",
    GUIDELINES: "Guidelines",
    NOT_APPLICABLE: "Not applicable",
    NEXT_TURN: "Next turn",
    PREVIOUS_TURN: "Previous turn",
    FIND_OPTION: "Find an option",
}

# While turns are marked. Such a question has no options with keys, so elsewhere a rubric may have this one.
MARK_TURN = "M"

# While passages are marked
MEMO = "M"
NEXT_PASSAGE = "P"
RECODE = "R"
ADJUST = "A"
FOR_PASSAGES = {
    NONE_OF_THESE: "Nothing to mark",
    MEMO: "Memo",
    NEXT_PASSAGE: "Next passage",
    RECODE: "Change the code",
    ADJUST: "Adjust",
}
