import subprocess
from importlib import metadata

import slided

import processes


def test_the_version_is_that_of_the_program() -> None:
    output = subprocess.check_output([processes.PROGRAM, "--version"], text=True)
    assert slided.__version__ == output.split()[1]


def test_the_licence_texts_are_installed() -> None:
    files = {file.name: file for file in metadata.files("slided")}
    assert "Apache License" in files["LICENSE-APACHE"].read_text()
    assert "Permission is hereby granted" in files["LICENSE-MIT"].read_text()
