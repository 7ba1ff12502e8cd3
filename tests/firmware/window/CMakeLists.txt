everycycle_firmware(echo CPU cortex-m3 SOURCES echo.c FLASH 0x08000000 64K RAM 0x20000000 20K)
# The same code, at other addresses, with sources that are not where it says.
everycycle_firmware(relocated CPU cortex-m0 BARE SOURCES ../commands/counted.S FLASH 0x08000000 64K
                    FLAGS -fdebug-prefix-map=${PROJECT_SOURCE_DIR}=/elsewhere)
