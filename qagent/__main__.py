from qagent.cli import main

main()
