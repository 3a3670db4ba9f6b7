export CXXFLAGS = -O3 -DLEVEL=1 -I../include

all:
	$(MAKE) -C tools
	$(MAKE) -C lib
	cd app; make
