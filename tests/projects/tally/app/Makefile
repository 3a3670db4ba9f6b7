tally: main.o
	echo "$^ -L../lib -llevel -loptimised" >link.rsp
	$(CXX) @link.rsp -Wl,-rpath,$(abspath ../lib) -o $@.new
	mv $@.new $@

main.o: main.cpp
	$(CXX) $(CXXFLAGS) -MMD -c $<

-include main.d
