"""InterviewPlayground: an interviewer talks to invented participants."""
