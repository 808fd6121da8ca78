"""What tyres leave behind them: skid marks, smoke, dust and spray."""
