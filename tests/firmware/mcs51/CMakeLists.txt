everycycle_mcs51_firmware(number_crunch_large SOURCES ${PROJECT_SOURCE_DIR}/samples/mcs51/number_crunch/main.c
                          FLAGS --model-large --stack-auto)
everycycle_mcs51_firmware(habits SOURCES habits.c)
