everycycle_firmware(counted CPU cortex-m0 BARE SOURCES counted.S IMAGES)
everycycle_firmware(slower CPU cortex-m0 BARE SOURCES counted.S FLAGS -DLONG_SPIN=150)
everycycle_firmware(moods CPU cortex-m3 SOURCES moods.c)
