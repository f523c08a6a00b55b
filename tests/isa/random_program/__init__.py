"""Seeded random RISC-V programs that log their own state, for comparing one simulator with another."""
