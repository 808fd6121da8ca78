"""`python -m hairpin` is the same as `hairpin`."""

from hairpin.cli.main import main

if __name__ == "__main__":
    main()
