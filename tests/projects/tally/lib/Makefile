all: liblevel.a liboptimised.so

liblevel.a: level.o
	$(AR) rc $@ $^
	ranlib $@

liboptimised.so: optimised.cpp
	$(CXX) $(CXXFLAGS) -fPIC -shared $< -Wl,-soname,$@.1 -o $@.1
	ln -s $@.1 $@
