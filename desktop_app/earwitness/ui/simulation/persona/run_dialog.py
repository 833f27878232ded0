"""Setting up runs of InterviewSim."""

from pathlib import Path

from earwitness.domain.errors import InputError
from earwitness.domain.simulation.persona import USUAL_K, Method, PersonaPlan
from earwitness.simulation.persona import run
from earwitness.ui.context import Context
from earwitness.ui.simulation.model_rows import ModelRows
from earwitness.ui.simulation.run_dialog import RunDialog, Start
from earwitness.ui.widgets import choosers
from earwitness.ui.widgets.basic import STRETCH, button, choice, column, field, label, number, row, tick

_METHODS = {
    Method.SIMPLE: "Simple: only their name",
    Method.PROFILE: "Profile",
    Method.LONG_PROFILE: "Long profile",
    Method.CHRONOLOGICAL: "Chronological: the latest k pairs",
    Method.RANDOM: "Random: any k pairs",
    Method.RETRIEVAL: "Retrieval: the k nearest pairs",
    Method.HYBRID: "Hybrid: half nearest, half latest",
}


class PersonaDialog(RunDialog):
    def __init__(self, context: Context, start: Start) -> None:
        real = run.datasets_of_people(context.project)
        if not real:
            raise InputError(
                "This takes real interviews that name a person and a date in their details. Import some first."
            )
        super().__init__(context, "Simulate real people from their interviews", start)
        self.source = choice("Real interviews", ((name, name) for name in real))
        self.everything = tick("Also those that are not accepted")
        self.profiles = field("Profiles", "From each person's metadata")
        self.people = number("People", 0, 10**6, 0, lowest_means="All")
        self.seed = number("Seed", 0, 10**9, 0)
        self.k = number("Pairs in the context", 1, 10**6, USUAL_K, step=50)
        self.room = number("The model's context", 0, 10**8, 0, " tokens", "Not known", step=4096)
        self.methods = {
            method: tick(text, method in (Method.SIMPLE, Method.RETRIEVAL)) for method, text in _METHODS.items()
        }
        self.form.addRow("Interviews", row((self.source, 1), self.everything))
        self.form.addRow("People", row((self.people, 1), label("Seed", "muted"), (self.seed, 1)))
        self.form.addRow("Profiles", row((self.profiles, 1), button("Choose…", self._choose)))
        self.models = ModelRows(self, context, self.form, {"Answers by": "", "Embeddings by": "None: match by words"})
        sizes = (row(label("k"), (self.k, 1)), row(label("Model's context"), (self.room, 1)))
        methods = column(label("Methods", "heading"), *self.methods.values(), 6, *sizes, STRETCH)
        changes = (
            self.models.edited,
            self.source.currentIndexChanged,
            self.profiles.textChanged,
            self.people.valueChanged,
            self.k.valueChanged,
        )
        for changed in (*changes, *(box.toggled for box in (self.everything, *self.methods.values()))):
            changed.connect(self.edited)
        self.lay_out(row((self.form, 2), (methods, 1), spacing=22), 960, 600)

    def orders(self) -> list[run.PersonaOrder]:
        """Returns an order for each method that is ticked."""
        chosen = [method for method, box in self.methods.items() if box.isChecked()]
        if not chosen:
            raise InputError("Choose at least one method.")
        source = self.source.currentData()
        model = self.models.model("Answers by")
        embedder = self.models.embedder("Embeddings by")
        numbers = (self.seed.value(), self.room.value() or None)
        plans = [PersonaPlan(source, method.value, model, self.k.value(), embedder, *numbers) for method in chosen]
        typed = self.profiles.text().strip()
        file = Path(typed) if typed else None
        return [
            run.PersonaOrder(plan, self.everything.isChecked(), file, self.people.value() or None) for plan in plans
        ]

    def _choose(self) -> None:
        if path := choosers.file_to_open(self, "Profiles", "Tables (*.csv *.tsv *.xlsx)", self.context.folder):
            self.profiles.setText(str(path))
