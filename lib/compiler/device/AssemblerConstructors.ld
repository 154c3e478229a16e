/* nvPTXCompiler has old-style .ctors sections. lld leaves those unrun, and the assembler then
   crashes on a null mutex; GNU ld runs them in every process. Gathered here, they are run by
   Fatbinary.cpp, in the device compiler only. */
SECTIONS {
  .assembler_ctors : {
    curepl_assembler_ctors_begin = .;
    KEEP(*libnvptxcompiler_static.a:*(.ctors))
    curepl_assembler_ctors_end = .;
  }
} INSERT AFTER .data;
