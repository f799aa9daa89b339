/** @import {PuzzleMessage} from "../api/messages.js" */

/** @type {{name: string, about: string, puzzle: PuzzleMessage}[]} */
export const EXAMPLES = [
  {
    name: "Classic Klotski",
    about: "The wooden Huarong Dao toy",
    puzzle: { text: "HAAI/HAAI/JBBK/JNOK/P..Q", pieces: "PIECES_BLOCKS" },
  },
  {
    name: "Rush Hour",
    about: "A very hard board by Michael Fogleman",
    puzzle: { text: "BBoKMxDDDKMoIAALooIoJLEEooJFFNoGGoxN", pieces: "PIECES_CARS" },
  },
  { name: "8-puzzle", about: "Six moves, for a start", puzzle: { text: "4 1 3/7 2 6/0 5 8" } },
  {
    name: "15-puzzle",
    about: "Proven in a moment",
    puzzle: { text: "6 4 1 8/5 3 14 15/2 11 12 10/9 7 13 0" },
  },
  {
    name: "35-puzzle",
    about: "Watch the bounds close in",
    puzzle: {
      text: "19 9 4 31 6 1/28 13 22 25 20 16/14 5 15 7 2 12/27 33 10 18 30 0/3 26 8 11 23 24/29 35 34 21 17 32",
    },
  },
  {
    name: "Cube",
    about: "Three axes, shown as layers",
    puzzle: {
      text: "[[[0,4,3],[9,2,6],[7,5,8]],[[10,23,12],[1,11,14],[16,17,15]],[[19,20,21],[13,22,24],[25,26,18]]]",
    },
  },
  {
    name: "Warehouse",
    about: "Two loads, two doors",
    puzzle: {
      text: "1 1 0 1 3/1 @ 1 @ 1/1 1 1 1 0/0 1 1 1 2",
      goal: "2 ? ? ? ?/? @ ? @ ?/? ? ? ? ?/3 ? ? ? ?",
    },
  },
  {
    name: "Elbows",
    about: "Blocks of any shape",
    puzzle: {
      text: "AA.BB/AA.CB/DEECF/DD.GG/#..H#",
      goal: "?????/?????/?????/??AA?/#?AA#",
      pieces: "PIECES_BLOCKS",
    },
  },
];
