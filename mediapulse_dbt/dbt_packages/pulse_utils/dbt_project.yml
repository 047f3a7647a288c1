name: pulse_utils
version: "1.2.0"
