"""Running exams, and the Exams tab."""
