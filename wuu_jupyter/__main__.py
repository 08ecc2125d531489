from wuu_jupyter.cli import main

main(prog_name="wuu")
