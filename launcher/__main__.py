from launcher.commands.main import main

raise SystemExit(main())
