from smseg.cli import main

main()
