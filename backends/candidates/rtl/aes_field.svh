// A product in AES's field. The factor is a small constant.
function automatic logic [7:0] times(logic [2:0] factor, logic [7:0] x);
  logic [7:0] twice, four_times;
  twice      = {x[6:0], 1'b0} ^ {8{x[7]}} & 8'h1b;
  four_times = {twice[6:0], 1'b0} ^ {8{twice[7]}} & 8'h1b;
  times      = {8{factor[0]}} & x ^ {8{factor[1]}} & twice ^ {8{factor[2]}} & four_times;
endfunction
