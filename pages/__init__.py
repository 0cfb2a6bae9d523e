"""The app. Imports run views → ui → figures → analysis → fdiv_core."""
