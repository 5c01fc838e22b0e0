"""One multiplex for each subject: what a cohort shares, and where its groups differ."""
