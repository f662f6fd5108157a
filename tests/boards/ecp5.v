// Stand-ins for an ECP5's primitives. The PLL works its clocks out from its dividers and phases.

`timescale 1ps / 1ps

module EHXPLLL #(parameter
    CLKI_DIV = 1, CLKFB_DIV = 1, FEEDBK_PATH = "", CLKOP_ENABLE = "", CLKOP_DIV = 1, CLKOP_CPHASE = 0,
    CLKOS_ENABLE = "", CLKOS_DIV = 0, CLKOS_CPHASE = 0, CLKOS2_ENABLE = "", CLKOS2_DIV = 0,
    CLKOS2_CPHASE = 0, CLKOS2_FPHASE = 0)
  (input CLKI, CLKFB, RST, output reg CLKOP, CLKOS = 0, CLKOS2 = 0, LOCK = 0);
  localparam real DETECTOR_MHZ = 25.0 / CLKI_DIV, MHZ = DETECTOR_MHZ * CLKFB_DIV * CLKOP_DIV;
  localparam real LAG = CLKOS2_CPHASE + CLKOS2_FPHASE / 8.0 - (CLKOS2_DIV - 1);
  always #(5e5 / MHZ * CLKOS_DIV) CLKOS = !CLKOS;
  if (CLKOS2_DIV) initial begin
    if (LAG > 0) #(1e6 / MHZ * LAG);
    forever #(5e5 / MHZ * CLKOS2_DIV) CLKOS2 = !CLKOS2;
  end
  initial #1234567 LOCK = DETECTOR_MHZ >= 10 && MHZ >= 400 && MHZ <= 800;
endmodule

module ODDRX1F(input SCLK, RST, D0, D1, output reg Q);
  reg second;
  always @(SCLK) {Q, second} <= SCLK ? {D0, D1} : {second, 1'b0};
endmodule

module OFS1P3BX(input SCLK, PD, SP, D, output reg Q = 1); always @(posedge SCLK) Q <= D; endmodule
module IFS1P3BX(input SCLK, PD, SP, D, output reg Q = 1); always @(posedge SCLK) Q <= D; endmodule
module TRELLIS_IO #(parameter DIR = "") (inout B, input I, T, output O);
  assign B = T ? 1'bz : I, O = B;
endmodule

module IB(input I, output O); assign O = I; endmodule
module OBZ(input I, T, output O); assign O = T ? 1'b1 : I; endmodule  // as if pulled up
module FD1S3AX(input CK, D, output Q); assign Q = D; endmodule  // Both delay only a constant.
module OFS1P3DX(input SCLK, SP, CD, D, output Q); assign Q = D; endmodule
