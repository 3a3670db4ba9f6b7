../include/table.h: square table.txt
	./square <table.txt >$@
