const RULE = /^(?:-[- \t]*|\*[* \t]*|_[_ \t]*)$/;

/** Whether a line is three or more of one marker, which draws a rule. @param {string} line */
export const isRule = (line) => RULE.test(line) && line.split(line[0], 4).length > 3;
