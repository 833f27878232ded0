"""InterviewSim: real people are simulated from their earlier interviews."""
