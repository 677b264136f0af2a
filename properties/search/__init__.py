"""The search budget and the Hypothesis runner that attack, guard and the falsifier share."""
