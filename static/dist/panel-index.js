import{l as o}from"./panel.js";import"./core.js";export{o as mount};
