# The PVA of Jetson AGX Orin at its MAXN clocks. docs/timing-model.md explains how the keys act.
#
# provenance: documented (stated by NVIDIA), inferred (derived from what is stated),
#             fitted (tuned to a silicon figure), assumed (plausible, with no source).
# range:      the plausible values of a key that is not documented, which --ranges tries.
# effect:     what a larger value does to a program's execution: slows (the default), speeds or none.
format: 1
name: orin
generation: {value: 2, unit: "", provenance: documented, description: "PVA generation, which device code sees as CUPVA_PVA_GEN_NUMBER", source: "PVA SDK documentation, Architecture"}
vpus: {value: 2, unit: VPUs, provenance: documented, effect: speeds, description: "VPUs, each with its own VMEM and DMA engine", source: "PVA SDK documentation, Architecture"}
vpu:
  clock_mhz: {value: 1152, unit: MHz, provenance: documented, description: "VPU clock", source: "PVA SDK tutorial Profiling Tools"}
  slots:
    scalar: {value: 2, unit: operations, provenance: documented, description: "Scalar operations in a packet", source: "Orin Technical Reference Manual, section 8.2"}
    vector: {value: 2, unit: operations, provenance: documented, description: "Single-vector operations in a packet", source: "Orin Technical Reference Manual, section 8.2"}
    memory: {value: 3, unit: operations, provenance: documented, description: "Loads and stores in a packet", source: "Orin Technical Reference Manual, section 8.2"}
    double_vector: {value: 1, unit: slots, provenance: inferred, range: [1, 2], description: "Vector slots that an add, logic, compare, minimum or mux of double vectors takes", source: "The evidence conflicts. Loop comments in NVIDIA's PVA-Solutions (remap, contour tracing) count 1. Orin Technical Reference Manual, section 8.2 gives 64 byte results a cycle, which is 2, but parts of it describe Xavier"}
  registers:
    scalar: {value: 32, unit: registers, provenance: documented, description: "32-bit registers", source: "Orin Technical Reference Manual, section 8.2"}
    vector: {value: 128, unit: registers, provenance: inferred, range: [96, 128], effect: none, description: "Limit on the three files of vector registers together. It takes from the accumulators first, and from the VRF last", source: "None: a limit of the model, which the three files of the chip stay within"}
    vrf: {value: 32, unit: registers, provenance: documented, description: "384-bit registers of the VRF, which any vector operand may use", source: "Orin Technical Reference Manual, section 8.2"}
    wrf: {value: 32, unit: registers, provenance: inferred, range: [24, 32], effect: speeds, description: "384-bit registers of the WRF, which take no result of an integer multiply", source: "NVIDIA's PVA-Solutions names pairs up to DW15, the highest only in code for Thor"}
    accumulator: {value: 32, unit: registers, provenance: assumed, range: [16, 32], effect: speeds, description: "384-bit registers of the ARF, which integer multiplies write and accumulate in, and only stores and moves read", source: "NVIDIA's PVA-Solutions names the class DAC, but not its size"}
    float_sums_in_wrf: {value: 0, unit: flag, provenance: inferred, range: [0, 1], effect: speeds, description: "1 if a floating-point multiply-add can accumulate in the WRF", source: "NVIDIA's PVA-Solutions (Capon kernels) keeps such sums in the VRF on Orin, and in the WRF on Thor"}
    predicate: {value: 14, unit: registers, provenance: assumed, range: [8, 30], effect: speeds, description: "Predicate registers that a program can write, for masks of stores and conditions of loads and accumulations", source: "Orin Technical Reference Manual, section 8.2 names the file, but not its size: taken as 16, of which two are constant"}
    agen: {value: 16, unit: registers, provenance: assumed, range: [8, 16], effect: speeds, description: "Address generators. A pipelined loop in NVIDIA's PVA-Solutions has ten", source: "NVIDIA's PVA-Solutions conflicts: that loop needs ten to run without spills, and a comment in its radar CFAR operator says eight"}
  latency:
    scalar_alu: {value: 1, unit: cycles, provenance: fitted, range: [1, 1], description: "Scalar add, logic, shift or compare to its use", source: "Fitted to configs/validation/orin.csv: only 1 steps a counter 3,200 times in 3,250 cycles"}
    scalar_multiply: {value: 2, unit: cycles, provenance: assumed, range: [1, 4], description: "Scalar multiply to its use", source: "None published: usual in a DSP"}
    scalar_float: {value: 4, unit: cycles, provenance: assumed, range: [2, 6], description: "Scalar FP32 arithmetic or conversion to its use", source: "None published: usual in a DSP"}
    scalar_float_divide: {value: 16, unit: cycles, provenance: assumed, range: [8, 32], description: "Scalar FP32 divide or square root to its use", source: "None published: usual for an iterative divider"}
    scalar_load: {value: 5, unit: cycles, provenance: assumed, range: [4, 7], description: "Scalar load to its use", source: "None published: taken to be as a vector load"}
    vector_alu: {value: 1, unit: cycles, provenance: inferred, range: [1, 2], description: "Vector add, logic, shift or compare to its use", source: "A third party's listing of compiled Thor code uses a subtract in the next packet"}
    vector_multiply: {value: 2, unit: cycles, provenance: fitted, range: [1, 4], description: "Vector multiply to its use", source: "Fitted to configs/validation/orin.csv: with vector_load, the 8 cycles of a vectorized iteration"}
    vector_float: {value: 4, unit: cycles, provenance: assumed, range: [3, 6], description: "Vector FP32 or FP16 arithmetic or conversion to its use", source: "None published: usual in a DSP"}
    vector_cross_lane: {value: 4, unit: cycles, provenance: assumed, range: [2, 6], description: "Vector reduction or permutation to its use", source: "None published: usual in a DSP"}
    vector_load: {value: 5, unit: cycles, provenance: inferred, range: [3, 6], description: "Vector load to its use", source: "A third party's listing of compiled Thor code uses a load five packets later"}
    vector_lookup: {value: 7, unit: cycles, provenance: assumed, range: [5, 9], description: "Table lookup or permuting load to its use", source: "None published: a vector load, and a stage on each side for the lanes' addresses"}
    accumulate: {value: 1, unit: cycles, provenance: fitted, range: [1, 1], description: "Integer multiply-add to the next one on its accumulator", source: "Fitted to configs/validation/orin.csv: only 1 gives 3,200 multiply-adds in 3,250 cycles"}
    agen_setup: {value: 1, unit: cycles, provenance: assumed, range: [1, 4], description: "Starting an AGEN or writing a field, to its use", source: "None published: taken to be as scalar arithmetic"}
    agen_load: {value: 8, unit: cycles, provenance: assumed, range: [5, 13], description: "Restoring an AGEN from VMEM to its use", source: "None published: PVA SDK tutorial Profiling Tools leaves at most 13"}
  divider:
    base_cycles: {value: 4, unit: cycles, provenance: fitted, range: [2, 8], description: "Part of a divide that does not depend on the data", source: "Fitted to configs/validation/orin.csv: the scalar program's first tile"}
    bits_per_cycle: {value: 1, unit: bits, provenance: fitted, range: [1, 2], effect: speeds, description: "Significant bits of the dividend that a divide retires in a cycle", source: "Fitted to configs/validation/orin.csv: the scalar program's later tiles take 3% longer"}
  branch:
    taken_cycles: {value: 2, unit: cycles, provenance: assumed, range: [1, 4], description: "Lost after a taken branch, call or return", source: "None published: taken to be as starting a hardware loop"}
  loop:
    levels: {value: 2, unit: loops, provenance: documented, description: "Hardware loops that can nest", source: "Orin Technical Reference Manual, section 8.2"}
    setup_cycles: {value: 2, unit: cycles, provenance: inferred, range: [1, 4], description: "Lost on starting a hardware loop", source: "A third party's listing of compiled Thor code has two empty packets after the loop instruction"}
    back_cycles: {value: 0, unit: cycles, provenance: fitted, range: [0, 0], description: "Lost each time a hardware loop repeats", source: "Fitted to configs/validation/orin.csv: only 0 gives 3,200 iterations in 3,250 cycles"}
  wfe:
    wake_cycles: {value: 12, unit: cycles, provenance: fitted, range: [4, 32], description: "Restarting the pipeline after sleep, which the TSC counts", source: "Fitted to configs/validation/orin.csv: the 73 cycles of the first Open"}
  icache:
    bytes: {value: 16384, unit: bytes, provenance: documented, effect: speeds, description: "Instruction cache capacity", source: "Orin Technical Reference Manual, section 8.2"}
    ways: {value: 2, unit: ways, provenance: documented, effect: speeds, description: "Instruction cache associativity, with LRU replacement", source: "Orin Technical Reference Manual, section 8.2"}
    line_bytes: {value: 128, unit: bytes, provenance: documented, effect: speeds, description: "Instruction cache line", source: "Orin Technical Reference Manual, section 8.2"}
  vmem:
    superbanks: {value: 3, unit: superbanks, provenance: documented, description: "Superbanks of one VPU, each with one read and one write a cycle", source: "Orin Technical Reference Manual, section 8.2"}
    superbank_bytes: {value: 131072, unit: bytes, provenance: documented, description: "Size of a superbank", source: "Jetson Linux 36, drivers/video/tegra/host/pva, hw_vmem_pva.h"}
  dlut:
    task_cycles: {value: 40, unit: cycles, provenance: assumed, range: [20, 120], description: "Reading a DLUT task and filling its pipeline", source: "None published: a few dependent reads of VMEM"}
    reads_per_cycle: {value: 32, unit: entries, provenance: assumed, range: [8, 32], effect: speeds, description: "Table entries that the DLUT asks for at once, if a line holds as many", source: "None published: at most one for each bank"}
    vmem_min_share: {value: 0.125, unit: fraction, provenance: assumed, range: [0.03, 0.25], effect: speeds, description: "Least share of a superbank's cycles that the VPU leaves to the DLUT", source: "None published: the PVA SDK's page on APL says that coprocessors yield to the VPU"}
dma:
  clock_mhz: {value: 832, unit: MHz, provenance: inferred, range: [800, 870], effect: speeds, description: "AXI clock, which the DMA engines run on", source: "Users' logs of AGX Orin pair it with a VPU clock of 1152 MHz"}
  port_bytes: {value: 32, unit: bytes, provenance: documented, effect: speeds, description: "What an engine moves each way in one DMA cycle", source: "Orin Technical Reference Manual, section 8.2"}
  request_bytes: {value: 64, unit: bytes, provenance: inferred, range: [64, 64], effect: speeds, description: "Largest memory request; none crosses a multiple of this", source: "Orin Technical Reference Manual, section 8.2 has as many requests as the driver has buffers, and a line of VMEM has 64 bytes"}
  reads_in_flight: {value: 256, unit: requests, provenance: inferred, range: [224, 272], effect: speeds, description: "Outstanding reads of an engine, shared among a program's channels", source: "Orin Technical Reference Manual, section 8.2 gives 272, of which the driver reserves 16"}
  writes_in_flight: {value: 128, unit: requests, provenance: documented, effect: speeds, description: "Outstanding writes of an engine, shared among a program's channels", source: "Orin Technical Reference Manual, section 8.2"}
  trigger_cycles: {value: 78.17, unit: DMA cycles, provenance: fitted, range: [30, 150], description: "From a trigger to its first request", source: "Fitted to configs/validation/orin.csv: the small transfers"}
  tile_cycles: {value: 8, unit: DMA cycles, provenance: assumed, range: [2, 24], description: "Stepping a channel to its next tile", source: "None published: reading a descriptor"}
  reconfigure_cycles: {value: 16, unit: DMA cycles, provenance: assumed, range: [8, 64], description: "Applying one descriptor that the VPU has rewritten", source: "None published: a descriptor's 16 words through a 32-bit port"}
  vmem_min_share: {value: 0.125, unit: fraction, provenance: assumed, range: [0.03, 0.25], effect: speeds, description: "Least share of a superbank's cycles that the VPU leaves to DMA", source: "None published: the driver's counters show that a starved request can stall the VPU"}
  channels: {value: 15, unit: channels, provenance: documented, description: "Channels that a program may use", source: "Jetson Linux 38, drivers/video/tegra/host/pva, pva_constants.h"}
  descriptors: {value: 60, unit: descriptors, provenance: documented, description: "Descriptors that a program may use", source: "Jetson Linux 38, drivers/video/tegra/host/pva, pva_constants.h"}
  triggers: {value: 14, unit: signals, provenance: documented, description: "Trigger signals, one for each handler", source: "Jetson Linux 38, drivers/video/tegra/host/pva, pva_api_dma.h"}
  sequencer_words: {value: 256, unit: words, provenance: documented, description: "Sequencer RAM, which holds the scans of raster dataflows", source: "Jetson Linux 38, drivers/video/tegra/host/pva, pva_constants.h"}
memory:
  dram:
    latency_ns: {value: 634, unit: ns, provenance: fitted, range: [520, 760], description: "Request to first data, unloaded", source: "PVA SDK tutorial Profiling Tools puts it at about ten times the 73 cycles of configs/validation/orin.csv"}
    write_latency_ratio: {value: 0.7294, unit: ratio, provenance: fitted, range: [0.6, 0.9], description: "A write's acknowledgement, as a multiple of the read latency", source: "Fitted to configs/validation/orin.csv: the large transfers"}
    bandwidth_gbps: {value: 204.8, unit: GB/s, provenance: documented, effect: speeds, description: "Peak of the memory, for the whole chip", source: "Jetson AGX Orin data sheet"}
    page_bytes: {value: 2048, unit: bytes, provenance: assumed, range: [1024, 4096], effect: speeds, description: "DRAM page", source: "None published: usual for LPDDR5"}
    page_open_ns: {value: 2.48, unit: ns, provenance: fitted, range: [1.5, 3.5], description: "Memory time that a request takes when it leaves the page of the one before", source: "Fitted to configs/validation/orin.csv: the scattered transfers over 2 MiB"}
    background_load: {value: 0, unit: fraction, provenance: assumed, range: [0, 0.25], description: "Share of the memory's time that the rest of the chip takes", source: "None published: it depends on what else the chip runs"}
    background_burst_ns: {value: 100, unit: ns, provenance: assumed, range: [50, 400], description: "Length of the bursts in which that load comes", source: "None published: it depends on what else the chip runs"}
  smmu:
    tlb_entries: {value: 1024, unit: pages, provenance: fitted, range: [576, 1024], effect: speeds, description: "Translations of 4 KiB pages that the SMMU keeps", source: "Fitted to configs/validation/orin.csv: short rows cost less over 512 pages than over 1,024, and only one power of two lies between"}
    walk_ns: {value: 4.24, unit: ns, provenance: fitted, range: [3.5, 5], description: "Time of the SMMU's table walker for each page that it has not kept", source: "Fitted to configs/validation/orin.csv: the scattered transfers over 16 MiB"}
  l2:
    bytes: {value: 1048576, unit: bytes, provenance: documented, description: "L2SRAM, shared by the programs that are running", source: "Orin Technical Reference Manual, section 8.2"}
    latency_ns: {value: 60, unit: ns, provenance: assumed, range: [30, 150], description: "Request to data or acknowledgement", source: "None published: the PVA SDK's page on MemType says only that it is below DRAM's"}
    bandwidth_gbps: {value: 106.5, unit: GB/s, provenance: assumed, range: [26, 213], effect: speeds, description: "Peak for both engines together", source: "None published: a 512-bit backbone each way at the AXI clock"}
control:
  tick_ns: {value: 32, unit: ns, provenance: documented, effect: none, description: "Resolution of task timestamps", source: "Jetson Linux 38, drivers/video/tegra/host/pva, pva_constants.h"}
  batch_ns: {value: 9184, unit: ns, provenance: fitted, range: [3000, 14000], effect: none, description: "Taking up a batch", source: "Fitted to configs/validation/orin.csv: the batch's time, less its programs' and command_ns"}
  command_ns: {value: 2000, unit: ns, provenance: assumed, range: [500, 3500], effect: none, description: "Fetching one command", source: "None published: its sum with batch_ns is fitted"}
  setup_ns: {value: 25610, unit: ns, provenance: fitted, range: [20000, 31000], effect: none, description: "Part of a program's setup that does not depend on the program", source: "Fitted to configs/validation/orin.csv: the three setup times"}
  descriptor_ns: {value: 200, unit: ns, provenance: assumed, range: [50, 600], effect: none, description: "Writing one DMA descriptor during setup", source: "None published: 16 words through a control port"}
  load_ns_per_kib: {value: 500, unit: ns, provenance: assumed, range: [100, 1500], effect: none, description: "Setup for each KiB of code, initial data and parameters", source: "None published: a copy by the control processor"}
  teardown_ns: {value: 4326, unit: ns, provenance: fitted, range: [4000, 4700], effect: none, description: "From a program's exit to its completion", source: "Fitted to configs/validation/orin.csv: the three teardown times"}
  print_ns: {value: 19170, unit: ns, provenance: fitted, range: [5000, 30000], description: "One printf system call", source: "Fitted to configs/validation/orin.csv: the time outside the tiles"}
  print_ns_per_byte: {value: 20, unit: ns, provenance: assumed, range: [5, 100], description: "Added for each byte printed", source: "None published: a copy by the control processor"}
library:
  gather_cycles: {value: 260, unit: cycles, provenance: assumed, range: [100, 600], description: "What NVIDIA's code to update a gather's tiles takes beyond ours", source: "None published for Orin: as fitted on Thor"}
  sequence_cycles: {value: 0, unit: cycles, provenance: assumed, range: [0, 100], description: "What NVIDIA's code to update and flush a sequence takes beyond ours", source: "None published: it rewrites fewer words than a gather"}
  raster_cycles: {value: 0, unit: cycles, provenance: assumed, range: [0, 100], description: "What NVIDIA's code to acquire and release a raster's tile takes beyond ours", source: "None published: in PVA SDK tutorial Profiling Tools an Open takes 73 cycles, as ours does"}
energy:
  awake_cycle_pj: {value: 40, unit: pJ, provenance: assumed, range: [10, 120], effect: none, description: "Clocking a VPU and fetching its code for one cycle", source: "None published: an order of magnitude for an 8 nm process"}
  sleep_cycle_pj: {value: 4, unit: pJ, provenance: assumed, range: [1, 12], effect: none, description: "One cycle of a VPU in WFE", source: "None published: an order of magnitude for an 8 nm process"}
  scalar_operation_pj: {value: 2, unit: pJ, provenance: assumed, range: [0.5, 6], effect: none, description: "One scalar operation", source: "None published: an order of magnitude for an 8 nm process"}
  vector_operation_pj: {value: 20, unit: pJ, provenance: assumed, range: [5, 60], effect: none, description: "One single-vector operation", source: "None published: an order of magnitude for an 8 nm process"}
  vmem_access_pj: {value: 25, unit: pJ, provenance: assumed, range: [6.25, 75], effect: none, description: "One cycle of a superbank's port, for the VPU or for DMA", source: "None published: an order of magnitude for an 8 nm process"}
  l2_byte_pj: {value: 2, unit: pJ, provenance: assumed, range: [0.5, 6], effect: none, description: "Moving a byte to or from L2SRAM", source: "None published: an order of magnitude for an 8 nm process"}
  dram_byte_pj: {value: 40, unit: pJ, provenance: assumed, range: [10, 120], effect: none, description: "Moving a byte to or from DRAM", source: "None published: an order of magnitude for an 8 nm process"}
