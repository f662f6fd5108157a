// A ULX3S for Verilator, round a built top level. Macros say what is joined to it:
//
//   LINK       the serial line
//   MEMORY     the SDRAM, which is LiteDRAM's model
//   JOBS       nothing; the picoseconds of each job go to jobs.txt
//   CAMERA     an OV7670, by its parameters, and a monitor; COLOUR is whether it must send RGB
//   SECOND     another OV7670
//
// SETTLE picoseconds after the cameras' last frames, a whole scan of the monitor's lanes goes to
// lanes.hex, and the LEDs go to leds.txt. Without a LINK, that ends the run.

`timescale 1ps / 1ps

module ulx3s(input clock, input rx, output tx);
  reg crystal = 0;
  always #20000 crystal = !crystal;

  wire gpio0, rx_pin = rx;
  wire [1:0] pclk, xclk, vsync, href, scl, sda, reset_n, pwdn, sent;
  wire [1:0][7:0] data;
  wire [3:0] lanes;
  wire [5:0] leds;
  wire clk, cke, cs_n, ras_n, cas_n, we_n;
  wire [1:0] ba, dqm;
  wire [12:0] a;
  wire [15:0] dq;

`define CAMERA_PINS(n) \
    .camera_``n``__pclk__io(pclk[n]), .camera_``n``__xclk__io(xclk[n]), \
    .camera_``n``__vsync__io(vsync[n]), .camera_``n``__href__io(href[n]), \
    .camera_``n``__data__io(data[n]), .camera_``n``__scl__io(scl[n]), \
    .camera_``n``__sda__io(sda[n]), .camera_``n``__reset__io(reset_n[n]), \
    .camera_``n``__pwdn__io(pwdn[n]),
`define CAMERA_WIRES(n) \
    xclk[n], reset_n[n], pwdn[n], scl[n], sda[n], pclk[n], vsync[n], href[n], sent[n], data[n]

  `TOP top(
`ifdef LINK
    .uart_0__rx__io(rx_pin), .uart_0__tx__io(tx),
`endif
`ifdef MEMORY
    .sdram_0__clk__io(clk), .sdram_0__clk_en__io(cke), .sdram_0__cs__io(cs_n),
    .sdram_0__ras__io(ras_n), .sdram_0__cas__io(cas_n), .sdram_0__we__io(we_n),
    .sdram_0__ba__io(ba), .sdram_0__a__io(a), .sdram_0__dq__io(dq), .sdram_0__dqm__io(dqm),
`endif
`ifdef CAMERA
    `CAMERA_PINS(0) .hdmi_0__d__p(lanes[2:0]), .hdmi_0__clk__p(lanes[3]),
    .led_0__io(leds[0]), .led_1__io(leds[1]), .led_2__io(leds[2]), .led_3__io(leds[3]),
    .led_4__io(leds[4]),
`endif
`ifdef SECOND
    `CAMERA_PINS(1) .led_5__io(leds[5]),
`endif
    .clk25_0__io(crystal), .wifi_gpio0_0__io(gpio0));
  always @(negedge crystal) if (!gpio0) $fatal(1, "the ESP32 would replace the design");

`ifdef MEMORY
  sdram chip(.*);
`endif
`ifdef JOBS
  initial begin
    automatic int file = $fopen("jobs.txt");
    automatic time began;
    forever begin
      @(posedge top.harness.core.m_axi_arvalid) began = $time;
      @(posedge top.harness.core.status[0]) $fdisplay(file, "%0d", $time - began);
      $fflush(file);
    end
  end
`endif
`ifdef SECOND
  ov7670 #(`SECOND) second(`CAMERA_WIRES(1));
`else
  assign sent[1] = 1, leds[5] = 0;
`endif
`ifdef CAMERA
  ov7670 #(`CAMERA) camera(`CAMERA_WIRES(0));

  // Like a receiver, it takes its words from the clock lane: ten bits of 4 ns from each rise.
  reg [3:0][9:0] words;
  initial begin
    automatic int file = $fopen("lanes.hex");
    wait (&sent) #(`SETTLE);
    repeat (801 * 525) begin
      @(posedge lanes[3]) #2000;
      for (int n = 0; n < 10; n++) begin
        for (int lane = 0; lane < 4; lane++) words[lane][n] = lanes[lane];
        if (n < 9) #4000;
      end
      $fdisplay(file, "%h", words);
    end
    $fclose(file);
    file = $fopen("leds.txt");
    $fdisplay(file, "%b", leds);
    $fclose(file);
`ifndef LINK
    $finish;
`endif
  end
  initial #(3e11) if (!(&sent)) $fatal(1, "no frame came");
`endif
endmodule

// LiteDRAM's model takes the commands and checks their spacing. It knows no mode and needs no
// refresh, so those are checked here. A pause of 100 us is a reset, after which nothing is kept.
module sdram(input clk, cke, cs_n, ras_n, cas_n, we_n, input [1:0] ba, dqm, input [12:0] a,
             inout [15:0] dq);
  localparam MODE = 4'b0000, REFRESH = 4'b0001, ACTIVATE = 4'b0011;
  localparam time INTERVAL = 64e9 / 8192;
  wire [3:0] command = {cs_n, ras_n, cas_n, we_n};
  wire [15:0] rddata;
  wire rddata_valid;
  assign dq = rddata_valid ? rddata : 16'bz;
  sdram_model model(.sys_clk(clk), .sys_rst(1'b0), .bank(ba), .address(a), .wrdata(dq),
                    .wrdata_mask(dqm), .*);

  reg [12:0] mode = 0;
  time due = 0, latest = 0;
  always @(posedge clk) if (!cs_n && command != 4'b0111) begin
    if ($time - latest > 1e8) mode = 0;
    latest = $time;
    if (command == MODE) {mode, due} = {a, $time + 2 * INTERVAL};
    if (command == REFRESH) due += INTERVAL;
    if (command == ACTIVATE && (mode != 'h20 || !cke)) $display("violation: not set up");
    if (command == ACTIVATE && $time > due) $display("violation: too few refreshes");
  end
endmodule

// It sends so many FRAMES, each from 640x480 words of FILE, and starts so many lines LATE.
module ov7670 #(parameter FILE = "", PCLK_PS = 48000, FRAMES = 1, LATE = 0)
             (input xclk, reset_n, pwdn, scl, sda, output reg pclk = 0, vsync = 0, href = 0,
              output reg sent = 0, output reg [7:0] data);
  localparam COM7 = 'h12, COM15 = 'h40, TSLB = 'h3a, HREF = 'h32, VREF = 'h03;
  localparam CLKRC = 'h11, DBLV = 'h6b;
  reg [7:0] r[256];
  reg [15:0] scene[FRAMES * 640 * 480];
  time written = 0, was_reset = 0, rose = 0;
  initial $readmemh(FILE, scene);
  always #(PCLK_PS / 2) pclk = !pclk;
  always @(posedge xclk) begin
    if (reset_n && rose > 1e6 && $time - rose < 41666) $fatal(1, "XCLK is over 24 MHz");
    rose = $time;
  end

  reg [27:0] heard;
  int bits = 0;
  always @(posedge scl) {heard, bits} = {heard[26:0], sda, bits + 32'd1};
  always @(negedge sda) if (scl) bits = 0;
  always @(posedge sda) if (scl && bits == 28 && heard[27:20] == 'h42 && reset_n && !pwdn) begin
    if ($time - was_reset < 1e9) $fatal(1, "a write came within 1 ms of a reset");
    if (!(heard[19] && heard[10] && heard[1])) $fatal(1, "SDA was held in a ninth bit");
    r[heard[18:11]] = heard[9:2];
    written = $time;
    if (r[COM7][7]) begin
      foreach (r[n]) r[n] = 0;
      r[TSLB] = 'h0d;
      was_reset = $time;
    end
  end

  // After each write it sends nonsense; once left alone, frames in the datasheet's VGA timing.
  wire [10:0] columns = ({r['h18], r[HREF][5:3]} + 784 - {r['h17], r[HREF][2:0]}) % 784;
  wire [9:0] rows = {r['h1a], r[VREF][3:2]} - {r['h19], r[VREF][1:0]};
  wire rgb565 = r[COM7] == 4 && r[COM15][5:4] == 1, yuyv = r[COM7] == 0 && !r[TSLB][3];
  wire clocked = $time - rose < 1e5 && r[CLKRC] == 'h40 && r[DBLV][7:6] == 0;  // XCLK, as it is
  int x = 0, y = -LATE, frame = 0;
  always @(negedge pclk)
    if (!clocked || columns != 640 || rows != 480 || $time - written < 2e9) begin
      {vsync, href, data} <= $time - written < 5e8 ? 10'($random) : 10'h200;
      {x, y} <= {32'd0, 32'(-LATE)};
    end else if (!sent) begin
      automatic logic [15:0] pixel = scene[(frame * 480 + y - 20) * 640 + x / 2];
      vsync <= y < 3;
      href <= y >= 20 && y < 500 && x < 1280;
      data <= rgb565 == `COLOUR && yuyv != `COLOUR ? (x % 2 ? pixel[7:0] : pixel[15:8]) : 0;
      x <= (x + 1) % 1568;
      if (x == 1567) y <= (y + 1) % 510;
      if (x == 1567 && y == 509) frame <= frame + 1;
      if (y == 500 && frame == FRAMES - 1) sent <= 1;
    end
endmodule
