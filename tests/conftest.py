from workings.cli.tuning import tune

tune()
