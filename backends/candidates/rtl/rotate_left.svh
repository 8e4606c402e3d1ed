// The including module defines Word.
function automatic logic [Word-1:0] rotl(logic [Word-1:0] value, int places);
  rotl = value << places | value >> Word - places;
endfunction
