"""A race in progress: its players, its time, its dialogs and its ending."""
