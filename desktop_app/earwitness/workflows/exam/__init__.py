"""What follows an exam: its report, and people's check of the examiner."""
