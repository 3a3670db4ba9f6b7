#pragma once

int blocks_for(int count);
void launch_wave(int count);
