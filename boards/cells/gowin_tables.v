// For Yosys's techmap: a narrow table as a LUT4, on its last inputs, which are the fastest.

module LUT1 #(parameter [1:0] INIT = 0) (output F, input I0);
  LUT4 #(.INIT({{8{INIT[1]}}, {8{INIT[0]}}})) _TECHMAP_REPLACE_ (.F(F), .I3(I0));
endmodule

module LUT2 #(parameter [3:0] INIT = 0) (output F, input I0, I1);
  LUT4 #(.INIT({{4{INIT[3]}}, {4{INIT[2]}}, {4{INIT[1]}}, {4{INIT[0]}}}))
    _TECHMAP_REPLACE_ (.F(F), .I2(I0), .I3(I1));
endmodule

module LUT3 #(parameter [7:0] INIT = 0) (output F, input I0, I1, I2);
  LUT4 #(.INIT({{2{INIT[7]}}, {2{INIT[6]}}, {2{INIT[5]}}, {2{INIT[4]}},
                {2{INIT[3]}}, {2{INIT[2]}}, {2{INIT[1]}}, {2{INIT[0]}}}))
    _TECHMAP_REPLACE_ (.F(F), .I1(I0), .I2(I1), .I3(I2));
endmodule
