"""Studies, their rubrics, and how their items are drawn and blinded."""
