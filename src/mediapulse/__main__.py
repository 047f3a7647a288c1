"""`python -m mediapulse`."""

from mediapulse.cli import main

if __name__ == "__main__":
    main()
