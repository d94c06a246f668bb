// Written by `qagent compile`. It runs in the page, and knows what rest and each check mean.
(settings) => {
if (window.__qagent) return;
const WORD_EDGES = ["(?:(?!(?:(?<=(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_]))|(?<=(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_])[-.@]))(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_])|(?<=\\p{N}[,:])\\p{N}|(?<=-)\\p{Sc}?[0-9])|(?<=(?<!(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_]))(?<!(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_])[-.@])v)(?=[0-9]+\\.[0-9]))", "(?!(?<=(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_]))(?!@[0-9]+\\.[0-9])[-.@]?(?:(?![\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\u30fc])[\\p{L}\\p{N}\\p{M}_])|(?<=\\p{N})[,:]\\p{N})"];
const CLIPBOARD_MARK = "qagent:copied ";

/*! dom-accessibility-api 0.7.1, built by `npm run vendor`.

MIT License

Copyright (c) 2020 Sebastian Silbermann

Permission is hereby granted, free of charge, to any person obtaining a copy
of this software and associated documentation files (the "Software"), to deal
in the Software without restriction, including without limitation the rights
to use, copy, modify, merge, publish, distribute, sublicense, and/or sell
copies of the Software, and to permit persons to whom the Software is
furnished to do so, subject to the following conditions:

The above copyright notice and this permission notice shall be included in all
copies or substantial portions of the Software.

THE SOFTWARE IS PROVIDED "AS IS", WITHOUT WARRANTY OF ANY KIND, EXPRESS OR
IMPLIED, INCLUDING BUT NOT LIMITED TO THE WARRANTIES OF MERCHANTABILITY,
FITNESS FOR A PARTICULAR PURPOSE AND NONINFRINGEMENT. IN NO EVENT SHALL THE
AUTHORS OR COPYRIGHT HOLDERS BE LIABLE FOR ANY CLAIM, DAMAGES OR OTHER
LIABILITY, WHETHER IN AN ACTION OF CONTRACT, TORT OR OTHERWISE, ARISING FROM,
OUT OF OR IN CONNECTION WITH THE SOFTWARE OR THE USE OR OTHER DEALINGS IN THE
SOFTWARE.
*/
const accname=(()=>{var H=Object.defineProperty;var ge=Object.getOwnPropertyDescriptor;var ve=Object.getOwnPropertyNames;var ye=Object.prototype.hasOwnProperty;var he=(e,t)=>{for(var n in t)H(e,n,{get:t[n],enumerable:!0})},we=(e,t,n,i)=>{if(t&&typeof t=="object"||typeof t=="function")for(let l of ve(t))!ye.call(e,l)&&l!==n&&H(e,l,{get:()=>t[l],enumerable:!(i=ge(t,l))||i.enumerable});return e};var Se=e=>we(H({},"__esModule",{value:!0}),e);var Ue={};he(Ue,{computeAccessibleName:()=>_});var Ee=Object.prototype.toString;function Q(e){return typeof e=="function"||Ee.call(e)==="[object Function]"}function xe(e){var t=Number(e);return isNaN(t)?0:t===0||!isFinite(t)?t:(t>0?1:-1)*Math.floor(Math.abs(t))}var Ae=Math.pow(2,53)-1;function Te(e){var t=xe(e);return Math.min(Math.max(t,0),Ae)}function f(e,t){var n=Array,i=Object(e);if(e==null)throw new TypeError("Array.from requires an array-like object - not null or undefined");if(typeof t<"u"&&!Q(t))throw new TypeError("Array.from: when provided, the second argument must be a function");for(var l=Te(i.length),y=Q(n)?Object(new n(l)):new Array(l),c=0,x;c<l;)x=i[c],t?y[c]=t(x,c):y[c]=x,c+=1;return y.length=l,y}function L(e){"@babel/helpers - typeof";return L=typeof Symbol=="function"&&typeof Symbol.iterator=="symbol"?function(t){return typeof t}:function(t){return t&&typeof Symbol=="function"&&t.constructor===Symbol&&t!==Symbol.prototype?"symbol":typeof t},L(e)}function Le(e,t){if(!(e instanceof t))throw new TypeError("Cannot call a class as a function")}function X(e,t){for(var n=0;n<t.length;n++){var i=t[n];i.enumerable=i.enumerable||!1,i.configurable=!0,"value"in i&&(i.writable=!0),Object.defineProperty(e,J(i.key),i)}}function Ne(e,t,n){return t&&X(e.prototype,t),n&&X(e,n),Object.defineProperty(e,"prototype",{writable:!1}),e}function Oe(e,t,n){return t=J(t),t in e?Object.defineProperty(e,t,{value:n,enumerable:!0,configurable:!0,writable:!0}):e[t]=n,e}function J(e){var t=Ce(e,"string");return L(t)=="symbol"?t:t+""}function Ce(e,t){if(L(e)!="object"||!e)return e;var n=e[Symbol.toPrimitive];if(n!==void 0){var i=n.call(e,t||"default");if(L(i)!="object")return i;throw new TypeError("@@toPrimitive must return a primitive value.")}return(t==="string"?String:Number)(e)}var Re=(function(){function e(){var t=arguments.length>0&&arguments[0]!==void 0?arguments[0]:[];Le(this,e),Oe(this,"items",void 0),this.items=t}return Ne(e,[{key:"add",value:function(n){return this.has(n)===!1&&this.items.push(n),this}},{key:"clear",value:function(){this.items=[]}},{key:"delete",value:function(n){var i=this.items.length;return this.items=this.items.filter(function(l){return l!==n}),i!==this.items.length}},{key:"forEach",value:function(n){var i=this;this.items.forEach(function(l){n(l,l,i)})}},{key:"has",value:function(n){return this.items.indexOf(n)!==-1}},{key:"size",get:function(){return this.items.length}}])})(),U=typeof Set>"u"?Set:Re;function s(e){var t;return(t=e.localName)!==null&&t!==void 0?t:e.tagName.toLowerCase()}var Ie={article:"article",aside:"complementary",button:"button",datalist:"listbox",dd:"definition",details:"group",dialog:"dialog",dt:"term",fieldset:"group",figure:"figure",form:"form",footer:"contentinfo",h1:"heading",h2:"heading",h3:"heading",h4:"heading",h5:"heading",h6:"heading",header:"banner",hr:"separator",html:"document",legend:"legend",li:"listitem",math:"math",main:"main",menu:"list",nav:"navigation",ol:"list",optgroup:"group",option:"option",output:"status",progress:"progressbar",section:"region",summary:"button",table:"table",tbody:"rowgroup",textarea:"textbox",tfoot:"rowgroup",td:"cell",th:"columnheader",thead:"rowgroup",tr:"row",ul:"list"},Pe={caption:new Set(["aria-label","aria-labelledby"]),code:new Set(["aria-label","aria-labelledby"]),deletion:new Set(["aria-label","aria-labelledby"]),emphasis:new Set(["aria-label","aria-labelledby"]),generic:new Set(["aria-label","aria-labelledby","aria-roledescription"]),insertion:new Set(["aria-label","aria-labelledby"]),none:new Set(["aria-label","aria-labelledby"]),paragraph:new Set(["aria-label","aria-labelledby"]),presentation:new Set(["aria-label","aria-labelledby"]),strong:new Set(["aria-label","aria-labelledby"]),subscript:new Set(["aria-label","aria-labelledby"]),superscript:new Set(["aria-label","aria-labelledby"])};function Me(e,t){return["aria-atomic","aria-busy","aria-controls","aria-current","aria-description","aria-describedby","aria-details","aria-dropeffect","aria-flowto","aria-grabbed","aria-hidden","aria-keyshortcuts","aria-label","aria-labelledby","aria-live","aria-owns","aria-relevant","aria-roledescription"].some(function(n){var i;return e.hasAttribute(n)&&!((i=Pe[t])!==null&&i!==void 0&&i.has(n))})}function Y(e,t){return Me(e,t)}function I(e){var t=He(e);if(t===null||N.indexOf(t)!==-1){var n=je(e);if(N.indexOf(t||"")===-1||Y(e,n||""))return n}return t}function je(e){var t=Ie[s(e)];if(t!==void 0)return t;switch(s(e)){case"a":case"area":case"link":if(e.hasAttribute("href"))return"link";break;case"img":return e.getAttribute("alt")===""&&!Y(e,"img")?"presentation":"img";case"input":{var n=e,i=n.type;switch(i){case"button":case"image":case"reset":case"submit":return"button";case"checkbox":case"radio":return i;case"range":return"slider";case"email":case"tel":case"text":case"url":return e.hasAttribute("list")?"combobox":"textbox";case"search":return e.hasAttribute("list")?"combobox":"searchbox";case"number":return"spinbutton";default:return null}}case"select":return e.hasAttribute("multiple")||e.size>1?"listbox":"combobox"}return null}function He(e){var t=e.getAttribute("role");if(t!==null){var n=t.trim().split(" ")[0];if(n.length>0)return n}return null}var N=["presentation","none"];function a(e){return e!==null&&e.nodeType===e.ELEMENT_NODE}function D(e){return a(e)&&s(e)==="caption"}function O(e){return a(e)&&s(e)==="input"}function Z(e){return a(e)&&s(e)==="optgroup"}function F(e){return a(e)&&s(e)==="select"}function ee(e){return a(e)&&s(e)==="table"}function te(e){return a(e)&&s(e)==="textarea"}function re(e){var t=e.ownerDocument===null?e:e.ownerDocument,n=t.defaultView;if(n===null)throw new TypeError("no window available");return n}function ne(e){return a(e)&&s(e)==="fieldset"}function ie(e){return a(e)&&s(e)==="legend"}function ae(e){return a(e)&&s(e)==="slot"}function De(e){return a(e)&&e.ownerSVGElement!==void 0}function oe(e){return a(e)&&s(e)==="svg"}function ue(e){return De(e)&&s(e)==="title"}function C(e,t){if(a(e)&&e.hasAttribute(t)){var n=e.getAttribute(t).split(" "),i=e.getRootNode?e.getRootNode():e.ownerDocument;return n.map(function(l){return i.getElementById(l)}).filter(function(l){return l!==null})}return[]}function d(e,t){return a(e)?t.indexOf(I(e))!==-1:!1}function Ve(e){return e.trim().replace(/\s\s+/g," ")}function _e(e,t){if(!a(e))return!1;if(e.hasAttribute("hidden")||e.getAttribute("aria-hidden")==="true")return!0;var n=t(e);return n.getPropertyValue("display")==="none"||n.getPropertyValue("visibility")==="hidden"}function ke(e){return d(e,["button","combobox","listbox","textbox"])||fe(e,"range")}function fe(e,t){if(!a(e))return!1;if(t==="range")return d(e,["meter","progressbar","scrollbar","slider","spinbutton"]);throw new TypeError("No knowledge about abstract role '".concat(t,"'. This is likely a bug :("))}function le(e,t){var n=f(e.querySelectorAll(t));return C(e,"aria-owns").forEach(function(i){n.push.apply(n,f(i.querySelectorAll(t)))}),n}function Ge(e){return F(e)?e.selectedOptions||le(e,"[selected]"):le(e,'[aria-selected="true"]')}function $e(e){return d(e,N)}function qe(e){return D(e)}function Be(e){return d(e,["button","cell","checkbox","columnheader","gridcell","heading","label","legend","link","menuitem","menuitemcheckbox","menuitemradio","option","radio","row","rowheader","switch","tab","tooltip","treeitem"])}function Ke(e){return!1}function ze(e){return O(e)||te(e)?e.value:e.textContent||""}function se(e){var t=e.getPropertyValue("content");return/^["'].*["']$/.test(t)?t.slice(1,-1):""}function ce(e){var t=s(e);return t==="button"||t==="input"&&e.getAttribute("type")!=="hidden"||t==="meter"||t==="output"||t==="progress"||t==="select"||t==="textarea"}function de(e){if(ce(e))return e;var t=null;return e.childNodes.forEach(function(n){if(t===null&&a(n)){var i=de(n);i!==null&&(t=i)}}),t}function We(e){if(e.control!==void 0)return e.control;var t=e.getAttribute("for");return t!==null?e.ownerDocument.getElementById(t):de(e)}function Qe(e){var t=e.labels;if(t===null)return t;if(t!==void 0)return f(t);if(!ce(e))return null;var n=e.ownerDocument;return f(n.querySelectorAll("label")).filter(function(i){return We(i)===e})}function Xe(e){var t=e.assignedNodes();return t.length===0?f(e.childNodes):t}function V(e){var t=arguments.length>1&&arguments[1]!==void 0?arguments[1]:{},n=new U,i=typeof Map>"u"?void 0:new Map,l=re(e),y=t.compute,c=y===void 0?"name":y,x=t.computedStyleSupportsPseudoElements,k=x===void 0?t.getComputedStyle!==void 0:x,G=t.getComputedStyle,R=G===void 0?l.getComputedStyle.bind(l):G,$=t.hidden,pe=$===void 0?!1:$,q=function(o,u){if(u!==void 0)throw new Error("use uncachedGetComputedStyle directly for pseudo elements");if(i===void 0)return R(o);var p=i.get(o);if(p)return p;var b=R(o,u);return i.set(o,b),b};function P(r,o){var u="";if(a(r)&&k){var p=R(r,"::before"),b=se(p);u="".concat(b," ").concat(u)}var g=ae(r)?Xe(r):f(r.childNodes).concat(C(r,"aria-owns"));if(g.forEach(function(m){var E=h(m,{isEmbeddedInLabel:o.isEmbeddedInLabel,isReferenced:!1,recursion:!0}),v=a(m)?q(m).getPropertyValue("display"):"inline",T=v!=="inline"?" ":"";u+="".concat(T).concat(E).concat(T)}),a(r)&&k){var w=R(r,"::after"),S=se(w);u="".concat(u," ").concat(S)}return u.trim()}function A(r,o){var u=r.getAttributeNode(o);return u!==null&&!n.has(u)&&u.value.trim()!==""?(n.add(u),u.value):null}function be(r){return a(r)?A(r,"title"):null}function me(r){if(!a(r))return null;if(ne(r)){n.add(r);for(var o=f(r.childNodes),u=0;u<o.length;u+=1){var p=o[u];if(ie(p))return h(p,{isEmbeddedInLabel:!1,isReferenced:!1,recursion:!1})}}else if(ee(r)){n.add(r);for(var b=f(r.childNodes),g=0;g<b.length;g+=1){var w=b[g];if(D(w))return h(w,{isEmbeddedInLabel:!1,isReferenced:!1,recursion:!1})}}else if(oe(r)){n.add(r);for(var S=f(r.childNodes),m=0;m<S.length;m+=1){var E=S[m];if(ue(E))return E.textContent}return null}else if(s(r)==="img"||s(r)==="area"){var v=A(r,"alt");if(v!==null)return v}else if(Z(r)){var T=A(r,"label");if(T!==null)return T}if(O(r)&&(r.type==="button"||r.type==="submit"||r.type==="reset")){var B=A(r,"value");if(B!==null)return B;if(r.type==="submit")return"Submit";if(r.type==="reset")return"Reset"}var M=Qe(r);if(M!==null&&M.length!==0)return n.add(r),f(M).map(function(j){return h(j,{isEmbeddedInLabel:!0,isReferenced:!1,recursion:!0})}).filter(function(j){return j.length>0}).join(" ");if(O(r)&&r.type==="image"){var K=A(r,"alt");if(K!==null)return K;var z=A(r,"title");return z!==null?z:"Submit Query"}if(d(r,["button"])){var W=P(r,{isEmbeddedInLabel:!1,isReferenced:!1});if(W!=="")return W}return null}function h(r,o){if(n.has(r))return"";if(!pe&&_e(r,q)&&!o.isReferenced)return n.add(r),"";var u=a(r)?r.getAttributeNode("aria-labelledby"):null,p=u!==null&&!n.has(u)?C(r,"aria-labelledby"):[];if(c==="name"&&!o.isReferenced&&p.length>0)return n.add(u),p.map(function(v){return h(v,{isEmbeddedInLabel:o.isEmbeddedInLabel,isReferenced:!0,recursion:!1})}).join(" ");var b=o.recursion&&ke(r)&&c==="name";if(!b){var g=(a(r)&&r.getAttribute("aria-label")||"").trim();if(g!==""&&c==="name")return n.add(r),g;if(!$e(r)){var w=me(r);if(w!==null)return n.add(r),w}}if(d(r,["menu"]))return n.add(r),"";if(b||o.isEmbeddedInLabel||o.isReferenced){if(d(r,["combobox","listbox"])){n.add(r);var S=Ge(r);return S.length===0?O(r)?r.value:"":f(S).map(function(v){return h(v,{isEmbeddedInLabel:o.isEmbeddedInLabel,isReferenced:!1,recursion:!0})}).join(" ")}if(fe(r,"range"))return n.add(r),r.hasAttribute("aria-valuetext")?r.getAttribute("aria-valuetext"):r.hasAttribute("aria-valuenow")?r.getAttribute("aria-valuenow"):r.getAttribute("value")||"";if(d(r,["textbox"]))return n.add(r),ze(r)}if(Be(r)||a(r)&&o.isReferenced||qe(r)||Ke(r)){var m=P(r,{isEmbeddedInLabel:o.isEmbeddedInLabel,isReferenced:!1});if(m!=="")return n.add(r),m}if(r.nodeType===r.TEXT_NODE)return n.add(r),r.textContent||"";if(o.recursion)return n.add(r),P(r,{isEmbeddedInLabel:o.isEmbeddedInLabel,isReferenced:!1});var E=be(r);return E!==null?(n.add(r),E):(n.add(r),"")}return Ve(h(e,{isEmbeddedInLabel:!1,isReferenced:c==="description",recursion:!1}))}function Je(e){return d(e,["caption","code","deletion","emphasis","generic","insertion","none","paragraph","presentation","strong","subscript","superscript"])}function _(e){var t=arguments.length>1&&arguments[1]!==void 0?arguments[1]:{};return Je(e)?"":V(e,t)}return Se(Ue);})();

// @ts-check
// What it means for words to be in a text.

// It stands before a text that goes on from the box before it, as "24.00" may from "$".
const JOINER = '\u2060';

/** Leaves a line break between blocks, a tab between boxes on one line, and `\v` between the groups of a number. @param {string} text */
const tidy = (text) =>
  text
    .replace(/\s*\u2060/g, '')
    .replace(/(?<=\d)[\u00a0\u202f\u2009'’](?=\d{3}(?!\d))|(?<=(?<![\d.,])\d{1,3}) (?=\d{3},\d\d(?!\d))/g, '\v')
    .normalize('NFKC')
    .replace(/[‘’‚‛“”„‟«»"]/g, "'")
    .replace(/[‐‑‒–—−]/g, '-')
    .replace(/[\u00ad\u200b-\u200f\u202a-\u202e\u2066-\u2069\ufeff]/g, '')
    .replace(/\s+/g, (space) => (space.includes('\n') ? '\n' : space.includes('\t') ? '\t' : space === '\v' ? space : ' '))
    .trim();
/** @param {string} text */
const oneLine = (text) => tidy(text).replace(/[\n\t\v]/g, ' ');
/** @param {string} text */
const folded = (text) => oneLine(text).toLowerCase();
/** Without the marks around a label, such as a colon, an arrow or the star of a required field. @param {string} text */
const bare = (text) => folded(text).replace(/^(?:[^\p{L}\p{N}\p{Sc}@#(+-]|[+-](?![\d\p{Sc}]))+|[^\p{L}\p{N}\p{M}\p{Sc})%+#]+$/gu, '') || folded(text);
/** @param {string} label */
const withoutCounts = (label) => label.replace(/\s*([([]\s*(\d+|optional|required|(ctrl|alt|shift|cmd|⌘)[^)\]]{1,12})\s*[)\]]|\[\w\])/gi, '');

const LONGEST_WORD_DROPPED = 30;
const LONGEST_WORD_QUOTED = 5000;
/**
 * Cuts only between words, since half a secret would escape redaction. So a URL, or a sentence of a script that has no
 * spaces, is quoted to its end.
 * @param {string} text
 */
const quoted = (text, limit = 120) => {
  const line = text.replace(/\s*\u2060/g, '').replace(/\s+/g, ' ').trim();
  if (line.length <= limit) return `"${line}"`;
  const start = line.lastIndexOf(' ', limit) + 1;
  const end = `${line} `.indexOf(' ', start);
  if (end - start > LONGEST_WORD_QUOTED) return `"${line.slice(0, start)}…" (${end - start} characters with no space)`;
  const cut = end - start > LONGEST_WORD_DROPPED ? end + 1 : start;
  return `"${line.slice(0, cut)}${cut < line.length ? '…' : ''}"`;
};

const [WORD_START, WORD_END] = WORD_EDGES.map((source) => new RegExp(source, 'uy'));
const DENIAL = /(?:\b(?:not|no|never|cannot|unable|failed)|n't)\b/;
const DENIAL_JUST_BEFORE = /(?:\b(?:not|no|never|cannot)|n't)(?: (?:be|been|yet|longer|currently|fully))* $/;

/** @type {(edge: RegExp, text: string, at: number) => boolean} */
const isEdgeAt = (edge, text, at) => {
  edge.lastIndex = at;
  return edge.test(text);
};

/**
 * The first position from `from` on where `wanted` stands in `text` as whole words, or -1.
 * `stated` leaves out what comes right after a denial. `inNames` also finds "Notes" in the file name "Notes.txt".
 * @param {string} text
 * @param {string} wanted
 */
function findWords(text, wanted, { from = 0, stated = false, inNames = false } = {}) {
  const lines = tidy(text).toLowerCase();
  const flat = lines.replace(/[\n\t\v]/g, ' ');
  const words = folded(wanted);
  if (!words) return -1;
  for (let at = flat.indexOf(words, from); at >= 0; at = flat.indexOf(words, at + 1)) {
    const end = at + words.length;
    const endsAName = inNames && !/[.@]/.test(words) && /^\.[a-z][a-z\d]{1,4}(?![\w.@-])/.test(flat.slice(end, end + 8));
    if (!isEdgeAt(WORD_START, flat.slice(0, end), at) || !(endsAName || isEdgeAt(WORD_END, flat, end))) continue;
    if (lines[at - 1] === '\v' || lines[end] === '\v') continue;
    if (stated && DENIAL_JUST_BEFORE.test(lines.slice(Math.max(0, at - 30), at))) continue;
    return at;
  }
  return -1;
}

/** @type {(...given: Parameters<typeof findWords>) => boolean} */
const hasWords = (text, wanted, options) => findWords(text, wanted, options) >= 0;

/**
 * The line of `text` that is most like `wanted`, to say what was there instead.
 * @param {string} text
 * @param {string} wanted
 */
function nearestLine(text, wanted) {
  /** @param {string} line */
  const pairs = (line) => new Set(Array.from(line.slice(1), (char, index) => line[index] + char));
  const mine = pairs(folded(wanted));
  /** @type {{ score: number, line: string | null }} */
  let best = { score: 0.3, line: null };
  for (const line of tidy(text).split('\n')) {
    const theirs = pairs(line.toLowerCase());
    const shared = [...mine].filter((pair) => theirs.has(pair)).length;
    const score = shared / (mine.size + 0.25 * (theirs.size - shared));
    if (score > best.score) best = { score, line };
  }
  return best.line;
}

// @ts-check
// The tree as it is drawn, through slots and shadow roots, and the boxes and colours of what is in it.

/** @typedef {{ left: number, top: number, right: number, bottom: number }} Box */
/** @typedef {[red: number, green: number, blue: number, alpha: number]} Colour */

/** @type {Box} */
const EVERYWHERE = { left: -Infinity, top: -Infinity, right: Infinity, bottom: Infinity };
/** @type {Box} */
const NOWHERE = { left: 0, top: 0, right: 0, bottom: 0 };
const UNRENDERED = new Set(['SCRIPT', 'STYLE', 'NOSCRIPT', 'TEMPLATE', 'HEAD', 'DATALIST']);
const BUTTON_INPUTS = new Set(['submit', 'button', 'reset']);

/** @param {Element} element @returns {Element | null} */
const parentOf = (element) =>
  element.assignedSlot ?? element.parentElement ?? /** @type {ShadowRoot} */ (element.getRootNode()).host ?? null;

/** @param {Element} element @returns {Iterable<Node>} */
function childrenOf(element) {
  if (element.shadowRoot) return element.shadowRoot.childNodes;
  const assigned = element instanceof HTMLSlotElement ? element.assignedNodes() : [];
  return assigned.length ? assigned : element.childNodes;
}

/** @param {Element | null} element @param {(element: Element) => unknown} test */
function closest(element, test) {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** The element and those around it, nearest first. @param {Element | null} element */
function around(element, most = Infinity) {
  const found = [];
  for (; element && found.length < most; element = parentOf(element)) found.push(element);
  return found;
}

/** @param {Element} outer @param {Element | null} inner */
const holds = (outer, inner) => !!closest(inner, (one) => one === outer);

/** @param {Element[]} elements */
function outermost(elements) {
  const all = new Set(elements);
  return [...all].filter((one) => !closest(parentOf(one), (other) => all.has(other)));
}

/** @param {Element[]} elements */
function innermost(elements) {
  const holders = new Set(elements.flatMap((one) => around(parentOf(one))));
  return elements.filter((one) => !holders.has(one));
}

/** @template T, K @param {Iterable<T>} items @param {(item: T) => K} keyOf @returns {Map<K, T[]>} */
function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (groups.has(key)) groups.get(key).push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

/** @param {Element} element @returns {element is HTMLInputElement} */
const isTick = (element) => element instanceof HTMLInputElement && ['checkbox', 'radio'].includes(element.type);
/** @param {Element} element */
const isDropdown = (element) => element instanceof HTMLSelectElement && !element.multiple && element.size <= 1;

/** @param {Element} element @param {string} name */
const aria = (element, name) => ({ true: true, false: false })[element.getAttribute(`aria-${name}`) ?? ''];

/** The elements that an attribute such as `aria-controls` names. @param {Element} element @param {string} name */
const referredTo = (element, name) =>
  (element.getAttribute(name)?.trim().split(/\s+/) ?? []).flatMap(
    (id) => /** @type {Document} */ (element.getRootNode()).getElementById?.(id) ?? [],
  );

/** What its developer called it, in lower case with hyphens. @param {Element} element */
const markupWords = (element) =>
  `${element.getAttribute('class') ?? ''} ${element.getAttribute('id') ?? ''} ${element.getAttribute('data-testid') ?? ''}`
    .replace(/([a-z])([A-Z])/g, '$1-$2')
    .toLowerCase();

function focused() {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

/** @param {Box} box */
const widthOf = (box) => box.right - box.left;
/** @param {Box} box */
const heightOf = (box) => box.bottom - box.top;
/** @param {Box} one @param {Box} other */
const sharedWidth = (one, other) => Math.min(one.right, other.right) - Math.max(one.left, other.left);
/** @param {Box} one @param {Box} other */
const sharedHeight = (one, other) => Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
/** @param {Box} box @param {Box} clip */
const overlaps = (box, clip) => sharedWidth(box, clip) > 1 && sharedHeight(box, clip) > 1;
/** @param {Box} one @param {Box} other */
const onOneLine = (one, other) => sharedHeight(one, other) > Math.min(heightOf(one), heightOf(other)) / 2;
/** @param {Box} outer @param {Box} inner */
const encloses = (outer, inner) =>
  sharedWidth(outer, inner) >= widthOf(inner) - 2 && sharedHeight(outer, inner) >= heightOf(inner) - 2;
/** @returns {Box} */
const viewport = () => ({ left: 0, top: 0, right: innerWidth, bottom: innerHeight });

/** @param {Box[]} boxes @returns {Box} */
const union = (boxes) =>
  boxes.reduce(
    (all, one) => ({
      left: Math.min(all.left, one.left),
      top: Math.min(all.top, one.top),
      right: Math.max(all.right, one.right),
      bottom: Math.max(all.bottom, one.bottom),
    }),
    boxes[0] ?? NOWHERE,
  );

/** An element with `display: contents` has the box of its children. @param {Element} element @returns {Box} */
function boxOf(element) {
  const box = element.getBoundingClientRect();
  return box.width || box.height ? box : union(Array.from(element.children, boxOf).filter(widthOf));
}

/** @type {Map<string, Colour>} */
const colours = new Map();

/** A computed colour may be in any colour space, so the browser converts it. @param {string} css @returns {Colour} */
function colourOf(css) {
  let colour = colours.get(css);
  if (colour) return colour;
  if (css.startsWith('rgb')) {
    const [red, green, blue, alpha = 1] = (css.match(/[\d.]+/g) ?? []).map(Number);
    colour = [red, green, blue, alpha];
  } else {
    const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d'));
    canvas.fillStyle = css;
    canvas.fillRect(0, 0, 1, 1);
    const [red, green, blue, alpha] = canvas.getImageData(0, 0, 1, 1).data;
    colour = [red, green, blue, alpha / 255];
  }
  colours.set(css, colour);
  return colour;
}

// @ts-check
// What a person can see: one walk over the page that knows what is clipped, faded, turned away or hidden.

/**
 * @typedef {object} Entry
 * @property {CSSStyleDeclaration} style
 * @property {Box} clip
 * @property {boolean} faded
 * @property {boolean} inline
 * @property {(Element | string)[]} content
 * @property {number} start its first piece of text
 * @property {number} end
 * @property {number} place among the elements
 * @property {number} after the place of the first element that is not inside it
 * @property {boolean} [shown]
 */
/** @typedef {{ at: number, slot: number, parent: Element, text: string, box: Box }} Run */

const ICON_FONT = /\b(icons?|symbols)\b/i;
const GLYPHS = /\p{Co}/gu;

// Lists in which the flow itself chose, and editors in which it wrote. What it chose, like what it typed, is not the app's to show.
/** @type {WeakSet<EventTarget>} */
const chosenByUser = new WeakSet();
for (const type of ['input', 'beforeinput', 'paste']) {
  addEventListener(type, (event) => {
    const [target] = event.composedPath();
    chosenByUser.add((target instanceof Element && closest(target, isRichText)) || target);
  }, true);
}

/** @param {Element} element @param {CSSStyleDeclaration} style @param {Box} clip @returns {Box} */
function clipInside(element, style, clip) {
  if (/^rect\([01]px,? [01]px,? [01]px/.test(style.clip) || /^inset\((50|100)%/.test(style.clipPath)) return NOWHERE;
  if (style.overflow === 'visible' || ['inline', 'contents'].includes(style.display)) return clip;
  const scrolls = /auto|scroll/.test(style.overflow);
  if (element === document.body || element === document.documentElement) return scrolls && element.scrollTop ? EVERYWHERE : clip;
  const box = element.getBoundingClientRect();
  if (scrolls && !overlaps(box, clip)) return NOWHERE;
  // Whatever a box can be scrolled to is within a person's reach.
  /** @type {(overflow: string, from: 'left' | 'top', to: 'right' | 'bottom') => number[]} */
  const along = (overflow, from, to) =>
    overflow === 'visible' ? [clip[from], clip[to]]
    : /auto|scroll/.test(overflow) ? [-Infinity, Infinity]
    : scrolls ? [box[from], box[to]]
    : [Math.max(clip[from], box[from]), Math.min(clip[to], box[to])];
  const [[left, right], [top, bottom]] = [along(style.overflowX, 'left', 'right'), along(style.overflowY, 'top', 'bottom')];
  return { left, top, right, bottom };
}

/** @returns {Box} */
function pageClip() {
  const locked = [document.documentElement, document.body].some((one) => one && /hidden|clip/.test(getComputedStyle(one).overflowX));
  if (locked) return { ...viewport(), top: -scrollY, bottom: Infinity };
  return { ...EVERYWHERE, top: -scrollY, left: document.dir === 'rtl' ? -Infinity : -scrollX };
}

/** @param {Element} element */
function facesAway(element) {
  const turns = (/** @type {Element} */ one) => new DOMMatrix(getComputedStyle(one).transform).m33 < 0;
  let away = turns(element);
  for (let one = parentOf(element); one && getComputedStyle(one).transformStyle === 'preserve-3d'; one = parentOf(one)) {
    away = away !== turns(one);
  }
  return away;
}

/** What a control displays by itself. @param {Element} element */
function controlText(element) {
  if (element instanceof HTMLSelectElement) {
    return Array.from(isDropdown(element) ? element.selectedOptions : element.options, (option) => option.label).join('\n');
  }
  const field = /** @type {HTMLInputElement} */ (element);
  if (BUTTON_INPUTS.has(field.type)) return field.value || field.type.replace('button', '');
  if (['checkbox', 'radio', 'password'].includes(field.type)) return '';
  return field.value ? (field.readOnly || field.disabled ? field.value : '') : field.placeholder;
}

/** Whether two boxes hold parts of one amount or one word, as "$" and "24.00" may. @param {Run} one @param {Run} next */
function runsInto(one, next) {
  const gap = next.box.left - one.box.right;
  if (gap < -1 || gap > 1.5 || !onOneLine(one.box, next.box)) return false;
  const joint = `${one.text.slice(-2)}|${next.text.slice(0, 2)}`;
  return /[\p{Sc}+−-]\|[\d\p{Sc}]|\d[.,]\|\d|\d\|([.,]\d|[%\p{Sc}]$)|^[.,]\|\d|\d\|[.,]$|^\p{L}\|\p{L}$/u.test(joint);
}

class View {
  /** @param {Element | null} root */
  constructor(root = document.body ?? document.documentElement) {
    /** @type {Map<Element, Entry>} */
    this.entries = new Map();
    /** @type {Element[]} */
    this.elements = [];
    /** @type {string[]} */
    this.pieces = [];
    /** Text that proves nothing to be shown, yet spoils a claim that it is not. @type {Map<number, string>} */
    this.doubtful = new Map();
    /** @type {Run[]} */
    this.runs = [];
    /** Elements with text that is transparent now, and may fade in. @type {Element[]} */
    this.fading = [];
    /** @type {Element[]} */
    this.positioned = [];
    /** @type {Map<Element, HTMLLabelElement[]>} */
    this.labels = new Map();
    /** @type {Map<unknown, any>} */
    this.known = new Map();
    this.range = document.createRange();
    this.root = /** @type {Element} */ (root);
    if (!root) return;
    const page = pageClip();
    this.visit(root, page, page, false);
    for (const { run, certain } of concealedRuns(this)) this.conceal(run, certain);
    this.join();
  }

  /** Works something out once for this view. @template T @param {(view: View) => T} question @returns {T} */
  once(question) {
    if (!this.known.has(question)) this.known.set(question, question(this));
    return this.known.get(question);
  }

  /** @param {Element} element @param {Box} clip @param {Box} absoluteClip @param {boolean} faded */
  visit(element, clip, absoluteClip, faded) {
    if (UNRENDERED.has(element.tagName)) return;
    const style = getComputedStyle(element);
    const { display } = style;
    if (display === 'none' || (display !== 'contents' && !element.checkVisibility())) return;
    const { position } = style;
    if (position === 'fixed') clip = viewport();
    if (position === 'absolute') clip = absoluteClip;
    if (position === 'fixed' || position === 'absolute') this.positioned.push(element);
    faded ||= Number(style.opacity) < 0.05;
    const inside = style.backfaceVisibility === 'hidden' && facesAway(element) ? NOWHERE : clipInside(element, style, clip);
    const inline = (display === 'inline' || display === 'contents') && element.localName !== 'br';
    // A tab parts two boxes on one line, so that a word in one does not deny a word in the next.
    const edge = inline ? '' : display.startsWith('inline') ? '\t' : '\n';
    const [start, place] = [this.pieces.push(edge), this.elements.push(element) - 1];
    /** @type {Entry} */
    const entry = { style, clip: inside === NOWHERE ? NOWHERE : clip, faded, inline, content: [], start, end: 0, place, after: 0 };
    this.entries.set(element, entry);
    if (element instanceof HTMLLabelElement && element.control) {
      this.labels.set(element.control, [...(this.labels.get(element.control) ?? []), element]);
    }
    if (['input', 'textarea', 'select'].includes(element.localName)) this.addControl(element, entry);
    else if (element.localName !== 'iframe') {
      const nextAbsolute = position === 'static' && inside !== NOWHERE ? absoluteClip : inside;
      for (const child of childrenOf(element)) {
        if (child instanceof Element) {
          this.visit(child, inside, nextAbsolute, faded);
          entry.content.push(child);
        } else if (child instanceof Text && child.data) this.addText(element, entry, child, inside);
      }
    }
    entry.end = this.pieces.push(edge);
    entry.after = this.elements.length;
  }

  /** @param {Element} element @param {Entry} entry */
  addControl(element, entry) {
    const text = controlText(element);
    const box = text && !entry.faded && entry.style.visibility === 'visible' && element.getBoundingClientRect();
    if (!box || !overlaps(box, entry.clip)) return;
    if (isDropdown(element)) {
      if (chosenByUser.has(element)) this.doubtful.set(this.pieces.push('') - 1, text);
      else this.pieces.push(text);
    } else if (BUTTON_INPUTS.has(/** @type {HTMLInputElement} */ (element).type)) this.addRun(element, entry, text, box);
    else {
      this.pieces.push(text);
      entry.content.push(text);
    }
  }

  /** @param {Element} parent @param {Entry} entry @param {Text} node @param {Box} clip */
  addText(parent, entry, node, clip) {
    const { style } = entry;
    if (style.visibility !== 'visible') return;
    const editor = /** @type {HTMLElement} */ (parent).isContentEditable && closest(parent, isRichText);
    if (editor && chosenByUser.has(editor)) return;
    // A space that does not break may group the digits of a number, so it stays as it is.
    const text = node.data.replace(GLYPHS, '').replace(/[ \t\n\r\f]+/g, ' ');
    if (entry.faded) return void (text.trim() && this.fading.push(parent));
    if (!text.trim()) return void (this.pieces.push(' '), entry.content.push(' '));
    if (style.color === 'rgba(0, 0, 0, 0)' && style.backgroundClip !== 'text') return;
    if (style.contentVisibility === 'hidden' || (parent instanceof HTMLDetailsElement && !parent.open)) return;
    // An icon font draws a word as a picture.
    if (/^\s*[a-z_]+\s*$/.test(text) && ICON_FONT.test(style.fontFamily.split(',')[0])) return;
    this.range.selectNodeContents(node);
    const box = this.range.getBoundingClientRect();
    if (overlaps(box, clip)) this.addRun(parent, entry, text, box);
  }

  /** @param {Element} parent @param {Entry} entry @param {string} text @param {Box} box */
  addRun(parent, entry, text, box) {
    this.runs.push({ at: this.pieces.push(text) - 1, slot: entry.content.push(text) - 1, parent, text, box });
  }

  /** @param {Run} run @param {string} text */
  rewrite(run, text) {
    this.pieces[run.at] = this.entry(run.parent).content[run.slot] = run.text = text;
  }

  /** @param {Run} run @param {boolean} certain */
  conceal(run, certain) {
    if (!certain) this.doubtful.set(run.at, run.text);
    this.rewrite(run, '');
  }

  join() {
    this.runs = this.runs.filter((run) => run.text);
    const joined = this.runs.filter((run, at) => at && run.parent !== this.runs[at - 1].parent && runsInto(this.runs[at - 1], run));
    for (const run of joined) this.rewrite(run, JOINER + run.text);
    // A gap that a person sees parts two words, though the markup has no space there.
    for (const [at, run] of this.runs.entries()) {
      const last = this.runs[at - 1];
      const isParted = last && last.parent !== run.parent && run.box.left - last.box.right > 2 && onOneLine(last.box, run.box);
      if (isParted && /^[\p{L}\p{N}]{2}$/u.test(last.text.slice(-1) + run.text[0])) this.rewrite(run, ` ${run.text}`);
    }
  }

  /** Of an element that is rendered. @param {Element} element */
  entry(element) {
    return /** @type {Entry} */ (this.entries.get(element));
  }

  /** @param {Element} element @returns {boolean} */
  shows(element) {
    if (element === document.documentElement) return true;
    const list = element instanceof HTMLOptionElement && element.closest('select');
    if (list) return this.shows(list);
    // A styled tick box hides the input itself, and a person sees its label.
    if (isTick(element) && this.labels.get(element)?.some((label) => this.shows(label))) return true;
    const entry = this.entries.get(element);
    if (!entry) return false;
    return (entry.shown ??= this.isDrawn(element, entry) || !!drawnFor(this, element));
  }

  /** @param {Element} element @param {Entry} entry @returns {boolean} */
  isDrawn(element, entry) {
    if (entry.style.visibility !== 'visible' || (entry.faded && !isTick(element))) return false;
    if (overlaps(element.getBoundingClientRect(), entry.clip)) return true;
    return entry.content.some((child) => (typeof child === 'string' ? !!child.trim() : this.entries.has(child) && this.isDrawn(child, this.entry(child))));
  }

  /** @param {Element | null} element */
  text(element = this.root, { doubtfulToo = false } = {}) {
    if (element instanceof HTMLOptionElement) return element.label;
    const entry = this.entries.get(element === document.documentElement ? this.root : /** @type {Element} */ (element));
    if (!entry) return '';
    const pieces = this.pieces.slice(entry.start, entry.end);
    if (doubtfulToo && this.doubtful.size) pieces.forEach((_, at) => (pieces[at] ||= this.doubtful.get(entry.start + at) ?? ''));
    return pieces.join('');
  }

  /** Its text without that of some elements in it. @param {Element} element @param {(inner: Element) => unknown} leftOut */
  textWithout(element, leftOut) {
    const entry = this.entries.get(element);
    if (!entry) return this.text(element);
    let [text, from] = ['', entry.start];
    for (const inner of this.elements.slice(entry.place + 1, entry.after)) {
      const { start, end } = this.entry(inner);
      if (start < from || !leftOut(inner)) continue;
      text += this.pieces.slice(from, start).join('') + (this.entry(inner).inline && roleOf(inner) !== 'button' ? ' ' : '\n');
      from = end;
    }
    return text + this.pieces.slice(from, entry.end).join('');
  }

  /** The runs of text in an element. @param {Element} element */
  runsIn(element) {
    const entry = this.entries.get(element);
    return entry ? this.runs.slice(this.runFrom(entry.start), this.runFrom(entry.end)) : [];
  }

  /** @param {Element} element */
  hasText(element) {
    const entry = this.entries.get(element);
    return !!entry && (this.runs[this.runFrom(entry.start)]?.at ?? Infinity) < entry.end;
  }

  /** The index of the first run at or after a piece. @param {number} piece */
  runFrom(piece) {
    let [low, high] = [0, this.runs.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.runs[middle].at < piece) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Its children that are rendered. @param {Element} element */
  children(element) {
    const content = this.entries.get(element)?.content ?? [];
    return /** @type {Element[]} */ (content.filter((child) => typeof child !== 'string' && this.entries.has(child)));
  }

  /** `root` and the shown elements inside it that pass `test`. @param {Element} root @param {(element: Element) => unknown} test */
  find(root, test) {
    const entry = this.entries.get(root === document.documentElement ? this.root : root);
    return entry ? this.elements.slice(entry.place, entry.after).filter((one) => test(one) && this.shows(one)) : [];
  }

  /** Each text that stands on its own inside `root`: an element's, or a run between two elements. @param {Element} root */
  texts(root) {
    return this.find(root, () => true).flatMap((element) => [
      this.text(element),
      ...this.entry(element).content.flatMap((run) => (typeof run === 'string' ? run.split('\n') : [])),
    ]);
  }
}

/** @type {View | null} */
let latestView = null;

// Nothing can change the page while a script runs, so the links of one locator share a view.
function currentView() {
  if (!latestView) queueMicrotask(() => (latestView = null));
  return (latestView ??= new View());
}

// @ts-check
// Text that is drawn, and still cannot be seen: it is under an opaque cover, or in its background's colour.

const MOST_COVERS = 20;
const OPAQUE = 0.95;
// They stand over the page for a moment, and what is under them is there all the same.
const POPUP = 'dialog, [popover], [aria-modal=true], [role=dialog], [role=alertdialog], [role=menu], [role=listbox], [role=tooltip], [role=alert], [role=status]';

/** @param {View} view */
function coversOf(view) {
  const screen = viewport();
  return view.positioned
    .flatMap((element) => {
      const { style, clip, faded } = view.entry(element);
      if (faded || colourOf(style.backgroundColor)[3] < OPAQUE || Number(style.zIndex) < 0 || style.visibility !== 'visible') return [];
      const box = element.getBoundingClientRect();
      if (!overlaps(box, screen) || !overlaps(box, clip) || box.height < 16) return [];
      if (around(element).some((one) => Number(getComputedStyle(one).opacity) < OPAQUE)) return [];
      const whole = sharedWidth(box, screen) * sharedHeight(box, screen) > 0.9 * innerWidth * innerHeight;
      const pinned = !!closest(element, (one) => /fixed|sticky/.test(getComputedStyle(one).position));
      // Scrolling brings text out from under a bar that is pinned to the screen.
      if (!whole && (pinned || element.closest(POPUP) || element.querySelector(POPUP))) return [];
      return [{ element, box, whole, blanket: whole && pinned, entry: view.entry(element) }];
    })
    .sort((one, other) => other.box.width * other.box.height - one.box.width * one.box.height)
    .slice(0, MOST_COVERS);
}

/** @param {View} view @param {Run} run @param {Element} cover @param {Box} box @param {Map<string, Element[]>} stacks */
function liesUnder(view, run, cover, box, stacks) {
  // The pointer cannot tell where such text lies.
  if (view.entry(run.parent).style.pointerEvents === 'none') return false;
  // What has scrolled out of its own box is not drawn where the cover is.
  const isScrolledOut = (/** @type {Element} */ one) => /auto|scroll/.test(getComputedStyle(one).overflow) && !holds(one, cover) && !encloses(boxOf(one), run.box);
  if (!encloses(box, viewport()) && around(run.parent).some(isScrolledOut)) return false;
  /** @type {(from: number, to: number, least: number, most: number) => number} */
  const middle = (from, to, least, most) => Math.round(Math.min(Math.max((from + to) / 2, least + 1), most - 2));
  const x = middle(run.box.left, run.box.right, Math.max(0, box.left), Math.min(innerWidth, box.right));
  const y = middle(run.box.top, run.box.bottom, Math.max(0, box.top), Math.min(innerHeight, box.bottom));
  const stack = stacks.get(`${x} ${y}`) ?? /** @type {Document} */ (cover.getRootNode()).elementsFromPoint(x, y);
  stacks.set(`${x} ${y}`, stack);
  const depth = stack.indexOf(cover);
  return depth >= 0 && !stack.slice(0, depth).some((one) => holds(one, run.parent) && !holds(one, cover));
}

/** The colour behind an element's text, or null where a picture is. @param {Element | null} element @param {Map<Element, Colour | null>} known @returns {Colour | null} */
function backgroundOf(element, known) {
  if (!element) return /dark/.test(getComputedStyle(document.documentElement).colorScheme) ? null : [255, 255, 255, 1];
  if (!known.has(element)) {
    const style = getComputedStyle(element);
    const own = colourOf(style.backgroundColor);
    known.set(element, style.backgroundImage !== 'none' ? null : own[3] > OPAQUE ? own : own[3] > 0.1 ? null : backgroundOf(parentOf(element), known));
  }
  return known.get(element) ?? null;
}

/** Boxes that are painted, and so may lie between a text and the background of its ancestors. @param {View} view */
const paintedBoxes = (view) =>
  view.elements
    .filter((one) => {
      const { style } = view.entry(one);
      return one.matches('img, video, canvas, svg, iframe') || style.backgroundImage !== 'none' || colourOf(style.backgroundColor)[3] > 0;
    })
    .map((element) => ({ element, box: element.getBoundingClientRect() }));

/** @param {View} view @param {Run} run @param {Map<Element, Colour | null>} backgrounds */
function isCamouflaged(view, run, backgrounds) {
  const { style } = view.entry(run.parent);
  const [ink, paper] = [colourOf(style.color), backgroundOf(run.parent, backgrounds)];
  if (!paper || [0, 1, 2].some((channel) => Math.abs(ink[channel] - paper[channel]) > 6)) return false;
  if (!(run.parent instanceof HTMLElement) || style.textShadow !== 'none' || parseFloat(style.webkitTextStrokeWidth)) return false;
  const decorated = (/** @type {Element} */ one) =>
    ['::before', '::after'].some((pseudo) => getComputedStyle(one, pseudo).content !== 'none') ||
    getComputedStyle(one).boxShadow.includes('inset') || getComputedStyle(one).mixBlendMode !== 'normal';
  if (around(run.parent).some(decorated)) return false;
  return !view.once(paintedBoxes).some(({ element, box }) => overlaps(box, run.box) && !holds(element, run.parent));
}

/** Only what lies under a cover of the whole screen is `certain` to be no part of the page now. @param {View} view */
function* concealedRuns(view) {
  const [covers, stacks, backgrounds] = [coversOf(view), new Map(), new Map()];
  for (const run of view.runs) {
    const cover = covers.find(({ element, box, blanket, entry }) => {
      const own = run.at >= entry.start && run.at < entry.end;
      return !own && (blanket || (encloses(box, run.box) && overlaps(run.box, viewport()))) && liesUnder(view, run, element, box, stacks);
    });
    if (cover || isCamouflaged(view, run, backgrounds)) yield { run, certain: !!cover?.whole };
  }
}

// @ts-check
// Roles and accessible names. A locator built from them is always verified through Playwright before it is kept.

/** @type {Record<string, string>} */
const TAG_ROLES = {
  article: 'article', aside: 'complementary', button: 'button', dialog: 'dialog', details: 'group', fieldset: 'group',
  figure: 'figure', form: 'form', h1: 'heading', h2: 'heading', h3: 'heading', h4: 'heading', h5: 'heading',
  h6: 'heading', img: 'img', li: 'listitem', main: 'main', menu: 'list', nav: 'navigation', ol: 'list',
  option: 'option', output: 'status', progress: 'progressbar', search: 'search', table: 'table', td: 'cell',
  textarea: 'textbox', tr: 'row', ul: 'list', iframe: 'iframe', dt: 'term', dd: 'definition',
};
/** @type {Record<string, string>} */
const INPUT_ROLES = {
  button: 'button', submit: 'button', reset: 'button', image: 'button', file: 'button', checkbox: 'checkbox',
  radio: 'radio', range: 'slider', number: 'spinbutton', search: 'searchbox', hidden: '',
};
const FIELD_ROLES = new Set(['textbox', 'searchbox', 'combobox', 'listbox', 'spinbutton', 'slider']);
const TICK_ROLES = new Set(['checkbox', 'radio', 'switch', 'menuitemcheckbox', 'menuitemradio']);
const CONTROL_ROLES = new Set([...FIELD_ROLES, ...TICK_ROLES, 'button', 'link', 'tab', 'menuitem', 'option', 'treeitem']);
const TABLE_ROLES = new Set(['table', 'grid', 'treegrid']);
const CELL_ROLES = new Set(['cell', 'gridcell', 'columnheader', 'rowheader']);

/** @param {Element} element @returns {string} */
function roleOf(element) {
  const stated = element.getAttribute('role')?.trim().split(/\s+/)[0];
  if (stated) return stated === 'none' || stated === 'presentation' ? '' : stated;
  const tag = element.localName;
  if (tag === 'a') return element.hasAttribute('href') ? 'link' : '';
  if (element instanceof HTMLInputElement) return element.list ? 'combobox' : (INPUT_ROLES[element.type] ?? 'textbox');
  if (tag === 'select') return isDropdown(element) ? 'combobox' : 'listbox';
  if (tag === 'th') {
    const scope = element.getAttribute('scope');
    const heads = scope === 'col' || element.closest('thead') || !element.parentElement?.querySelector(':scope > td:not(:empty)');
    return scope !== 'row' && heads ? 'columnheader' : 'rowheader';
  }
  if (tag === 'section') return element.matches('[aria-label], [aria-labelledby]') ? 'region' : '';
  if (tag === 'header' || tag === 'footer') {
    if (element.parentElement?.closest('article, aside, main, nav, section')) return '';
    return tag === 'header' ? 'banner' : 'contentinfo';
  }
  return TAG_ROLES[tag] ?? '';
}

/** Without icon glyphs, and once where a picture and a text both give it. @param {string} name */
const tidyName = (name) => name.replace(GLYPHS, '').replace(/\s+/g, ' ').trim().replace(/^(.{2,}) \1$/i, '$1');

/** @param {Element} element */
const computedName = (element) => accname.computeAccessibleName(element, { computedStyleSupportsPseudoElements: true });

/** The text of a label, without that of the control in it. @param {View} view @param {Element} label */
const labelText = (view, label) =>
  view.textWithout(label, (inner) => FIELD_ROLES.has(roleOf(inner))).trim() || label.getAttribute('aria-label') || label.textContent?.trim() || label.querySelector('img')?.alt || '';

/** The label that the markup gives it. @param {View} view @param {Element} element */
function statedLabel(view, element) {
  // A widget may list itself, so that its value is read out after its label.
  const sources = referredTo(element, 'aria-labelledby');
  const others = sources.filter((source) => !holds(element, source));
  const referred = (others.length ? others : sources).map((source) => labelText(view, source)).join(' ');
  // A second label is a hint, or was meant for another field.
  const [label] = view.labels.get(element) ?? [];
  return tidyName(referred) || tidyName(element.getAttribute('aria-label') ?? '') || (label ? tidyName(labelText(view, label)) : '');
}

/** @param {View} view @param {Element} element */
function nameOf(view, element, role = roleOf(element)) {
  const stated = statedLabel(view, element);
  if (stated) return stated;
  const hint = element.getAttribute('title') || element.getAttribute('placeholder') || '';
  if (element instanceof HTMLInputElement && BUTTON_INPUTS.has(element.type)) return tidyName(controlText(element) || hint);
  if (FIELD_ROLES.has(role) || element.matches('input:not([type=image])')) return tidyName(hint);
  if (CELL_ROLES.has(role)) return tidyName(view.text(element).replaceAll(JOINER, '')) || (role === 'columnheader' ? tidyName(element.textContent ?? '') : '');
  const byContent = CONTROL_ROLES.has(role) || role === 'heading' || role === 'tooltip';
  if (!byContent && !element.matches('img, svg, fieldset, table, figure')) return tidyName(hint);
  const plain = byContent && !element.firstElementChild && !element.shadowRoot && tidyName(element.textContent ?? '');
  if (plain) return plain;
  const [name, shown] = [tidyName(computedName(element)), tidyName(view.text(element))];
  // What an icon font draws as a picture is no part of a label that has words.
  const icons = shown ? view.find(element, (one) => !one.firstElementChild && ICON_FONT.test(view.entry(one).style.fontFamily.split(',')[0])) : [];
  return icons.some((icon) => icon.textContent?.trim()) ? shown : name || tidyName(hint);
}

// @ts-check
// Fields as a person meets them: the box that is drawn for one, the text that labels it, and the value that it shows.

const TEXT_INPUTS = /^(text|search|email|url|tel|password|number|date|time|datetime-local|month|week|color|range)$/;
const LONGEST_LABEL = 80;
const OPTION_HOLDERS = new Set(['listbox', 'menu', 'tree', 'dialog', 'grid']);

/** @param {Element} element */
const isRichText = (element) => element instanceof HTMLElement && element.isContentEditable && !element.parentElement?.isContentEditable;

/** @param {Element} element */
const takesText = (element) =>
  (element instanceof HTMLInputElement && TEXT_INPUTS.test(element.type)) || element instanceof HTMLTextAreaElement ||
  isRichText(element) || !!(/** @type {any} */ (element).editContext);

/** The day, month and year of a date that is typed in parts. @param {Element} element */
function partsOf(element) {
  const parts = roleOf(element) === 'group' && element.localName !== 'fieldset' ? Array.from(element.querySelectorAll('[role=spinbutton]')) : [];
  return parts.length > 1 && parts.every((part) => part.closest('[role=group]') === element) ? parts : [];
}

/** @param {Element} element */
const isField = (element) => FIELD_ROLES.has(roleOf(element)) || takesText(element) || partsOf(element).length > 0;

/** @param {Element} element */
const isTickLike = (element) => TICK_ROLES.has(roleOf(element));

/** A code editor hears its keys in a field of no size, and draws its text itself. @param {View} view @param {Element} element */
function isEditorInput(view, element) {
  if (/** @type {any} */ (element).editContext) return true;
  const entry = element instanceof HTMLTextAreaElement && element.ariaHidden !== 'true' && view.entries.get(element);
  return !!entry && (entry.faded || element.offsetWidth < 20 || !overlaps(element.getBoundingClientRect(), entry.clip));
}

/** The element that a person sees in the place of a control which is itself invisible. @param {View} view @param {Element} element */
function drawnFor(view, element) {
  if (!element.matches('input, textarea, [role=textbox]') || element.ariaHidden === 'true') return null;
  if (view.entries.get(element)?.style.visibility !== 'visible') return null;
  const editor = isEditorInput(view, element);
  if (!editor && !['combobox', 'slider'].includes(roleOf(element)) && !isTick(element)) return null;
  const own = element.getBoundingClientRect();
  const fits = (/** @type {Element} */ one) => {
    const [box, entry] = [one.getBoundingClientRect(), view.entries.get(one)];
    const over = sharedWidth(box, own) >= -2 && sharedHeight(box, own) >= -2;
    return entry && !entry.faded && over && overlaps(box, entry.clip) && (editor ? box.width > 60 && box.height > 14 : box.height < 80);
  };
  return around(parentOf(element), 3).find((one) => one !== document.body && fits(one)) ?? null;
}

/** @param {CSSStyleDeclaration} style */
const isFramed = (style) => parseFloat(style.borderBottomWidth) > 0 || style.boxShadow !== 'none';

/** The box that a person takes for the field. That of a custom select or a tag input holds more than its input. @param {View} view @param {Element} field */
function fieldBox(view, field) {
  const entry = view.entries.get(field);
  if (entry && isTick(field) && !entry.faded && widthOf(boxOf(field)) > 4 && overlaps(boxOf(field), entry.clip)) return field;
  const drawn = drawnFor(view, field);
  if (!entry || !(field instanceof HTMLInputElement) || (isFramed(entry.style) && !entry.faded)) return drawn ?? field;
  const label = view.labels.get(field)?.[0];
  for (const holder of around(parentOf(field), 5)) {
    if (!view.entries.has(holder) || heightOf(boxOf(holder)) > 160 || view.find(holder, (one) => one !== field && takesText(one)).length) break;
    if (isFramed(view.entry(holder).style)) return holder;
    if (label && holds(holder, label)) break;
  }
  return drawn ?? field;
}

/** @param {View} view */
const fieldsOf = (view) => view.find(view.root, (one) => isField(one) || isTickLike(one) || one.localName === 'iframe');
/** @param {View} view */
const fieldPlaces = (view) => new Map(view.once(fieldsOf).map((field, place) => [field, place]));

/** The whole of the label that a run is part of. @param {View} view @param {Run} run @param {Element} field */
function textAround(view, run, field) {
  let label = null;
  for (const one of around(run.parent, 4)) {
    if (!view.entries.has(one) || holds(one, field) || view.find(one, (inner) => isField(inner) || isTickLike(inner)).length) break;
    label = one;
    if (!view.entry(one).inline) break;
  }
  const lines = label ? tidy(view.text(label)).split('\n') : [];
  return tidyName(lines.length === 1 ? lines[0] : run.text);
}

/** The text that a person would take for a field's label, by where it stands. @param {View} view @param {Element} field */
function labelBeside(view, field) {
  const [fields, place] = [view.once(fieldsOf), view.once(fieldPlaces).get(field)];
  const drawn = fieldBox(view, field);
  const entry = view.entries.get(drawn);
  if (place === undefined || !entry) return '';
  const box = boxOf(drawn);
  const others = fields.slice(Math.max(0, place - 6), place + 4).filter((one) => one !== field && !holds(drawn, one) && !holds(one, field));
  const blocked = (/** @type {Box} */ gap) => others.some((one) => overlaps(boxOf(one), gap));
  const usable = (/** @type {Run} */ run) => {
    const owner = closest(run.parent, (one) => one instanceof HTMLLabelElement && one.control);
    const theirs = owner instanceof HTMLLabelElement && owner.control !== field && view.labels.get(/** @type {Element} */ (owner.control))?.[0] === owner;
    const isAnothers = theirs && view.shows(/** @type {Element} */ (owner.control));
    const pane = closest(run.parent, (one) => holds(one, field) || /auto|scroll/.test(getComputedStyle(one).overflowY));
    return /[\p{L}\p{N}]/u.test(run.text) && (!pane || holds(pane, field)) && !isAnothers && !others.some((one) => holds(fieldBox(view, one), run.parent));
  };
  const [from, to] = [view.runFrom(entry.start), view.runFrom(entry.end)];
  const before = view.runs.slice(Math.max(0, from - 12), from).reverse();
  const band = (/** @type {number} */ left, /** @type {number} */ right) => ({ left, right, top: box.top, bottom: box.bottom });
  const sameRow = (/** @type {Run} */ run) => around(drawn, 5).some((one) => holds(one, run.parent) && heightOf(boxOf(one)) < heightOf(box) + 60);
  const left = before.find((run) =>
    onOneLine(run.box, box) && run.box.right <= box.left + 4 && (box.left - run.box.right < 120 || sameRow(run)) &&
    !blocked(band(run.box.right, box.left)) && usable(run));
  const right = () => view.runs.slice(to, to + 3).find((run) =>
    onOneLine(run.box, box) && run.box.left >= box.right - 4 && run.box.left - box.right < 80 && !blocked(band(box.right, run.box.left)) && usable(run));
  const above = () => {
    // A text that has a field of another line after it is that field's.
    const isPassed = (/** @type {Run} */ run) => others.some((one) => {
      const at = view.entries.get(one)?.start ?? -1;
      return run.at < at && at < entry.start && view.shows(one) && !onOneLine(boxOf(one), box);
    });
    const over = before.filter((run) =>
      !isPassed(run) && run.box.bottom <= box.top + 12 && box.top - run.box.bottom < (heightOf(box) > 60 ? 130 : 50) && sharedWidth(run.box, box) > 0 &&
      !blocked({ ...box, top: run.box.bottom, bottom: box.top }) && !closest(run.parent, (one) => CONTROL_ROLES.has(roleOf(one))) && usable(run));
    // Between a label and its field there may be a hint or a toolbar.
    return over.find((run) => closest(run.parent, (one) => one.localName === 'label')) ?? over.find((run) => box.top - run.box.bottom < 50);
  };
  const run = isTickLike(field) ? (right() ?? left) : (left ?? above());
  const label = run ? textAround(view, run, field) : '';
  return label.length <= LONGEST_LABEL ? label : '';
}

/** Its stated label, and else the text beside it. @param {View} view @param {Element} element */
const labelOf = (view, element) => statedLabel(view, element) || labelBeside(view, element);

/** Line numbers stand in a column to the left of all else. @param {View} view @param {Element} editor */
function codeIn(view, editor) {
  const runs = view.runsIn(editor);
  const isNumber = (/** @type {Run} */ run) => /^\d+$/.test(run.text.trim());
  const words = runs.filter((run) => !isNumber(run));
  // The whole text may be a number too. Only the lines' numbers count up from 1 in one column.
  const isEmpty = runs.every((run, at) => Number(run.text) === at + 1 && Math.abs(run.box.right - runs[0].box.right) < 4);
  const margin = words.length || isEmpty ? Math.min(...words.map((run) => run.box.left)) : Math.max(...runs.map((run) => run.box.left));
  const numbering = runs.filter((run) => isNumber(run) && run.box.right < margin - 4 && run.box.left - boxOf(editor).left < 50);
  const lines = grouped(runs.filter((run) => !numbering.includes(run)), (run) => Math.round(run.box.top));
  const written = (/** @type {Run[]} */ line) =>
    line.map((run, at) => (at && run.box.left - line[at - 1].box.right > 3 ? ' ' : '') + run.text).join('').replace(/\u00a0/g, ' ').replaceAll(JOINER, '');
  return [...lines].sort(([one], [other]) => one - other).map(([, line]) => written(line)).join('\n');
}

/** What a custom select or a tag input shows as chosen. @param {View} view @param {Element} field */
function chosenIn(view, field) {
  const box = fieldBox(view, field);
  /** @type {Element[]} */
  const beside = [...referredTo(field, 'aria-describedby'), ...referredTo(field, 'aria-labelledby').filter((one) => !holds(field, one)), ...(view.labels.get(field) ?? [])];
  const isNoValue = (/** @type {Element} */ one) =>
    one !== box && (OPTION_HOLDERS.has(roleOf(one)) || one.localName === 'legend' || (beside.includes(one) && !holds(one, field)) || /placeholder/.test(markupWords(one)));
  let runs = view.runsIn(box).filter((run) => /[\p{L}\p{N}]/u.test(run.text) && !around(run.parent).some((one) => holds(box, one) && isNoValue(one)));
  if (box.hasAttribute('data-placeholder')) runs = [];
  // Options that have no role of their own stand below the chosen one while it is open.
  if (aria(field, 'expanded')) runs = runs.filter((run) => onOneLine(run.box, runs[0].box));
  return [...grouped(runs, (run) => closest(run.parent, (one) => !view.entry(one).inline)).values()].map((line) => oneLine(line.map((run) => run.text).join('')));
}

/** @param {View} view @param {Element} field @returns {string} */
function valueOf(view, field) {
  if (field instanceof HTMLSelectElement) return Array.from(field.selectedOptions, (option) => option.label).join(', ');
  // What is typed into rich text is no text of the page, and so is not among the runs.
  if (isEditorInput(view, field) && !isRichText(field)) return codeIn(view, fieldBox(view, field));
  if (field instanceof HTMLIFrameElement) return field.contentDocument?.body?.innerText.trim() ?? '';
  if (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) {
    const typed = field.value;
    if (typed || !(field instanceof HTMLInputElement)) return typed;
    // Beside a plain field's input, the box may hold a unit or a prefix. A tag can be told by the control that removes it.
    // What stands below the input is a list that it adds to.
    const box = fieldBox(view, field);
    const near = box === field ? [] : view.runsIn(box).filter((run) => run.box.top < boxOf(field).bottom);
    const hasTags = near.some((run) => around(run.parent, 3).some((one) => one !== box && !holds(one, field) && one.querySelector('button, svg, [role=button]')));
    return roleOf(field) === 'combobox' || hasTags ? chosenIn(view, field).join(', ') : '';
  }
  const parts = partsOf(field);
  if (parts.length) return parts.some((part) => /\d/.test(part.textContent ?? '')) ? oneLine(/** @type {Element} */ (closest(parts[0], (one) => parts.every((part) => one.contains(part)))).textContent ?? '') : '';
  if (roleOf(field) === 'combobox' && !isRichText(field)) return field.querySelector('input')?.value || chosenIn(view, field).join(', ');
  if (roleOf(field) === 'listbox') return view.find(field, (one) => aria(one, 'selected')).map((one) => oneLine(view.text(one))).join(', ');
  return field.getAttribute('aria-valuenow') ?? field.getAttribute('aria-valuetext') ?? /** @type {HTMLElement} */ (field).innerText?.trim() ?? '';
}

// @ts-check
// Values that stand beside their labels, and how a value is read as a number or a date.

/** @typedef {{ label: string, text: string, element: Element }} LabelledValue */

const AMOUNT = /^(?<before>[-+(]?\s*(?:\p{Sc}|[A-Z]{3} ?)?\s*-?)\s*(?<digits>\d(?:[\d.,' ]*\d)?)\s*(?<after>\p{Sc}|%|[A-Z]{3})?\)?$/u;
const LONGEST_VALUE = 300;

/** An old price that is crossed out beside the new one is no part of the value. @param {View} view @param {Element} element */
function valueText(view, element) {
  const struck = (/** @type {Element} */ one) => view.entry(one).style.textDecorationLine.includes('line-through');
  const whole = view.text(element, { doubtfulToo: !!element.querySelector('select') });
  const rest = element.querySelector('select') ? whole : view.textWithout(element, (one) => struck(one) || roleOf(one) === 'button');
  return tidy(/[\p{L}\p{N}]/u.test(rest) ? rest : whole);
}

/** What stands next to a label: the definition of a term, the next cell, the next box. @param {View} view @param {Element} label */
function valueAfter(view, label) {
  const text = oneLine(view.text(label));
  for (const one of around(label, 4)) {
    const parent = parentOf(one);
    if (!parent || !view.entries.has(parent) || oneLine(view.text(one)) !== text || view.once(recordsByPart).has(one)) return null;
    const next = view.runs[view.runFrom(view.entry(one).end)];
    if (!next || next.at >= view.entry(parent).end) continue;
    const value = closest(next.parent, (inner) => parentOf(inner) === parent);
    if (!value || (roleOf(value) === 'heading' && value.localName === one.localName)) return null;
    // In a row of several columns, the next cell is another column.
    if (view.once(recordsByPart).get(parent)?.collection.columns.length) return null;
    const alike = lookOf(one) === lookOf(value) && !text.endsWith(':') && parent.childElementCount > 2;
    const between = view.elements.slice(view.entry(one).after, view.entry(value).after);
    return (alike && !onOneLine(boxOf(one), boxOf(value))) || between.some((inner) => isField(inner) && view.shows(inner)) ? null : value;
  }
  return null;
}

/** @param {View} view @returns {LabelledValue[]} */
function labelledValues(view) {
  /** @type {LabelledValue[]} */
  const found = [];
  const taken = new Set();
  const isSignpost = (/** @type {Element} */ one) => CONTROL_ROLES.has(roleOf(one)) || ['columnheader', 'navigation'].includes(roleOf(one));
  for (const block of new Set(view.runs.map((run) => closest(run.parent, (one) => !view.entries.get(one)?.inline) ?? view.root))) {
    const { start, end } = view.entry(block);
    if (end - start > 60 || closest(block, isSignpost)) continue;
    const lines = valueText(view, block).split('\n');
    const inLine = lines.flatMap((line) => {
      const afterAColon = /^([^:]{1,60}?)\s*:\s+(\S.*)$/.exec(line);
      const [, label, text] = afterAColon ?? /^(\p{L}[\p{L} ]{1,40}?)\s+(\S.*)$/u.exec(line) ?? [];
      const isValue = label && (afterAColon || AMOUNT.test(oneLine(text)) || /^\d+:\d\d/.test(text));
      return isValue && /\p{L}/u.test(label) ? [{ label: oneLine(label), text, element: block }] : [];
    });
    found.push(...inLine);
    if (inLine.length || lines.length > 1 || closest(block, (one) => taken.has(one))) continue;
    // "<b>Status</b> Paid" has its label in an element of its own.
    const [first, ...more] = view.runsIn(block);
    const lead = more.length && first.parent !== block && view.text(first.parent).trim() === first.text.trim() && !isSignpost(first.parent) ? oneLine(first.text) : '';
    if (lead && lines[0].startsWith(lead) && lines[0].length > lead.length) found.push({ label: lead, text: lines[0].slice(lead.length).trim(), element: block });
    const value = lines[0].length <= LONGEST_LABEL && /\p{L}/u.test(lines[0]) ? valueAfter(view, block) : null;
    // Links above a title are not its label.
    if (value && roleOf(value) === 'heading' && view.runsIn(block).every(({ parent }) => closest(parent, isSignpost))) continue;
    if (!value || view.entry(value).end - view.entry(value).start > 200) continue;
    found.push({ label: oneLine(lines[0]), text: valueText(view, value), element: value });
    if (roleOf(block) !== 'heading' && view.runsIn(value).length === 1) taken.add(value);
  }
  return found.filter(({ text }) => text.length < LONGEST_VALUE);
}

/** The number, and the currency or percent sign, of a text that is one amount. @param {string} text */
function amountOf(text) {
  const { before, digits, after = '' } = AMOUNT.exec(oneLine(text))?.groups ?? {};
  if (!digits) return null;
  const marks = digits.replace(/[\d' ]/g, '');
  const last = marks.at(-1) ?? '';
  // "1,234" is a thousand or one, and only the page's language can tell which.
  const native = () => (1.5).toLocaleString(Intl.NumberFormat.supportedLocalesOf(document.documentElement.lang.match(/^[a-z]{2,3}\b/i) ?? [])[0] ?? 'en')[1];
  const decimal = marks.indexOf(last) === marks.length - 1 && (marks.length > 1 || !/^[1-9]\d{0,2}[.,]\d{3}$/.test(digits) || last === native());
  const [whole, fraction = ''] = last && decimal ? digits.split(last) : [digits];
  if (/\D/.test(whole) && !/^\d{1,3}(\D\d{2,3})*\D\d{3}$/.test(whole)) return null;
  const number = Number(`${whole.replace(/\D/g, '')}.${fraction}0`) * (/[-(]/.test(before) ? -1 : 1);
  return Number.isNaN(number) ? null : { number, unit: (before + after).replace(/[-+(\s]/g, '') };
}

/** "24.00" is "$24.00" too, and is never "€24.00" when it says "$". @param {string} actual @param {string} wanted */
function isSameValue(actual, wanted) {
  // The minus of the grade "A-" is no stray mark.
  if (bare(actual) === bare(wanted)) return /\p{L}-$/u.test(oneLine(actual)) === /\p{L}-$/u.test(oneLine(wanted));
  const [ours, theirs] = [amountOf(wanted), amountOf(actual)];
  // The code 007 is not 7, and the version 3.10 is not 3.1.
  const isCode = [wanted, actual].some((one) => /^0\d/.test(oneLine(one))) || [wanted, actual].every((one) => /^\d+\.\d*[1-9]\d*$/.test(oneLine(one)));
  return !!ours && !!theirs && !isCode && ours.number === theirs.number && (ours.unit === theirs.unit || (!ours.unit && theirs.unit !== '%'));
}

/** @type {[RegExp, number][]} */
const UNITS = [
  [/^ms$/, 1e-3], [/^(s|secs?|seconds?)$/, 1], [/^(m|mins?|minutes?)$/, 60], [/^(h|hrs?|hours?)$/, 3600], [/^(d|days?)$/, 86400],
  [/^(b|bytes?)$/, 1], [/^ki?b$/, 2 ** 10], [/^mi?b$/, 2 ** 20], [/^gi?b$/, 2 ** 30], [/^ti?b$/, 2 ** 40],
];

/** Numbers with one unit, or durations or sizes with several, such as "1 h 5 min". @param {string[]} texts @returns {number[] | null} */
function measures(texts) {
  const part = /([-+]?\d[\d.,]*) ?([\p{L}°/]*)(?: |$)/gu;
  if (texts.some((text) => folded(text).replace(part, '') || !text.trim())) return null;
  const parts = texts.map((text) => Array.from(folded(text).matchAll(part), ([, digits, unit]) => ({ number: amountOf(digits)?.number ?? NaN, unit })));
  const isAlike = new Set(parts.flat().map(({ unit }) => unit).filter(Boolean)).size < 2 && parts.every((own) => own.length === 1);
  const scale = (/** @type {string} */ unit) => (isAlike ? 1 : (UNITS.find(([names]) => names.test(unit))?.[1] ?? NaN));
  const sums = parts.map((own) => own.reduce((sum, { number, unit }) => sum + number * scale(unit), 0));
  return sums.some(Number.isNaN) ? null : sums;
}

/** Each value as a number, else each as a date, or null. @param {string[]} texts @returns {number[] | null} */
function magnitudes(texts) {
  const amounts = texts.map(amountOf);
  if (amounts.every(Boolean)) return amounts.map((amount) => amount?.number ?? 0);
  const parts = texts.map((text) => /^(\d\d?)([./-])(\d\d?)\2(\d{4})\b(.*)$/.exec(oneLine(text)));
  const dayFirst = parts.some((one) => one && (one[2] === '.' || Number(one[1]) > 12)) || (!parts.some((one) => Number(one?.[3]) > 12) && !/^(en-us|en|)$/i.test(document.documentElement.lang));
  const dates = texts.map((text, at) => {
    const one = parts[at];
    if (one) return Date.parse(`${one[4]}/${one[dayFirst ? 3 : 1]}/${one[dayFirst ? 1 : 3]} ${one[5].replace(',', '')}`);
    return /\b\d{4}\b/.test(text) && /\d{4}-\d\d-\d\d|\b(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)/i.test(text) ? Date.parse(oneLine(text).replace(/\b([ap])\.m\./, '$1m')) : NaN;
  });
  return dates.some(Number.isNaN) ? measures(texts) : dates;
}

// @ts-check
// Tables, grids, lists, cards and options, whatever they are made of, with their records in the order of the screen.

/** @typedef {{ name: string, box: Box }} Column */
/**
 * @typedef {object} Collection
 * @property {'table' | 'list' | 'cards' | 'options'} kind
 * @property {Element} container
 * @property {Column[]} columns
 * @property {Item[]} records
 * @property {Element[]} fillers headers, and rows that only say that there are none
 * @property {boolean} aside it is navigation, a message or a form's layout, and so never "the list"
 * @property {string} look what its records are made of
 */
/** A record. One that is drawn in several panes has a part in each. @typedef {{ parts: Element[], collection: Collection }} Item */

const ASIDE_ROLES = new Set(['navigation', 'banner', 'contentinfo', 'complementary', 'tablist', 'menu', 'menubar', 'toolbar']);
const ASIDE_MARKUP = /\b(nav|navbar|sidebar|breadcrumbs?|pagination|paginator|pager|toolbar|tabs|footer)\b/;
/** @type {Record<string, string>} */
const HOLDER_ROLES = { option: 'listbox', treeitem: 'tree' };
const ITEM_ROLES = new Set(['row', 'listitem', 'article', 'option', 'treeitem']);

/** The looks of cards that a locator has asked for. One card alone can be told from any other box only by that. @type {Set<string>} */
const cardLooks = new Set();

/** @param {Element} element */
const lookOf = (element) => `${element.localName}.${element.getAttribute('data-testid')?.replace(/[\d-_]+$/, '') || element.classList[0] || ''}`;

/** @param {Element} container @param {Element} record */
function digestOfLook(container, record) {
  const look = [container, record, record.firstElementChild ?? record].map(lookOf).join(' ') + around(container).length;
  return [...look].reduce((hash, char) => (hash * 31 + char.charCodeAt(0)) % 1_679_609, 7).toString(36);
}

/** Keeps the document's order wherever that is a way to read the screen, as in a list of two columns. @template T @param {T[]} items @param {(item: T) => Box} box */
function inScreenOrder(items, box) {
  const boxes = new Map(items.map((item) => [item, box(item)]));
  const onward = document.dir === 'rtl' ? -1 : 1;
  /** @type {(one: T, other: T) => number} */
  const compare = (one, other) => {
    const [a, b] = /** @type {Box[]} */ ([boxes.get(one), boxes.get(other)]);
    return encloses(a, b) ? -1 : onOneLine(a, b) ? (a.left - b.left) * onward : a.top - b.top;
  };
  const newColumn = (/** @type {T} */ one, /** @type {T} */ next) => ((boxes.get(next)?.left ?? 0) - (boxes.get(one)?.left ?? 0)) * onward > 20;
  return items.every((item, at) => !at || compare(items[at - 1], item) <= 0 || newColumn(items[at - 1], item)) ? items : [...items].sort(compare);
}

/** @param {View} view @param {Element} element @returns {Element[]} */
const cellsIn = (view, element) => view.children(element).flatMap((child) => (CELL_ROLES.has(roleOf(child)) ? [child] : roleOf(child) ? [] : cellsIn(view, child)));

/** @param {View} view @param {Element} item */
const saysThereAreNone = (view, item) =>
  view.runsIn(item).length <= 3 && /^(no|nothing|0)\b.{0,40}\b(results?|found|match\w*|yet|available|options|items|data)\b/.test(folded(view.text(item)));

/** @param {View} view @param {Element[]} rows @returns {Element[][]} */
function joinedPanes(view, rows) {
  if (new Set(rows.map(parentOf)).size < 2) return rows.map((row) => [row]);
  const bands = grouped(rows, (row) => row.ariaRowIndex ?? Math.round(boxOf(row).top));
  const weight = (/** @type {Element} */ row) => (view.hasText(row) ? boxOf(row).left : Infinity);
  return [...bands.values()].map((parts) => parts.sort((one, other) => weight(one) - weight(other) || 0));
}

/** @param {View} view @param {Element} element */
const isBold = (view, element) => view.runsIn(element).every((run) => Number(view.entry(run.parent).style.fontWeight) >= 600);

/** @param {View} view @param {Element} row @param {Element | undefined} next @param {boolean} first */
function isHeaderRow(view, row, next, first) {
  const cells = cellsIn(view, row);
  if (row.parentElement?.localName === 'thead' || (cells.some((cell) => roleOf(cell) === 'columnheader') && cells.every((cell) => roleOf(cell) === 'columnheader' || !view.hasText(cell)))) return true;
  // An old table has no header cells, and sets its first row in bold.
  return first && !!next && cells.length > 1 && cells.every((cell) => view.hasText(cell) && cell.localName === 'td') && !row.querySelector('h1, h2, h3') && isBold(view, row) && !isBold(view, next);
}

/** A table may be drawn as several: a header above its body, or pinned columns beside the rest. @param {View} view @param {Map<Element, Element[]>} tables */
function joinTables(view, tables) {
  const onlyHeads = (/** @type {Element[]} */ rows) => rows.every((row) => isHeaderRow(view, row, undefined, false));
  const all = [...tables.keys()];
  for (const [at, table] of all.entries()) {
    const earlier = all.slice(Math.max(0, at - 3), at).findLast((other) => {
      const [ours, theirs] = [tables.get(table), tables.get(other)];
      if (!ours || !theirs || holds(other, table)) return false;
      const [box, last] = [boxOf(ours[0]), boxOf(/** @type {Element} */ (theirs.at(-1)))];
      const below = onlyHeads(theirs) && !onlyHeads(ours.slice(0, 1)) && Math.abs(box.top - last.bottom) < 20 && sharedWidth(box, last) > 0.8 * widthOf(last);
      const beside = ours.length > 1 && ours.length === theirs.length && sharedWidth(box, last) > -3 && ours.every((row, place) => Math.abs(boxOf(row).top - boxOf(theirs[place]).top) < 2);
      return below || beside;
    });
    if (!earlier) continue;
    const both = /** @type {Element} */ (closest(earlier, (one) => holds(one, table)));
    const rows = [...(tables.get(earlier) ?? []), ...(tables.get(table) ?? [])];
    tables.delete(earlier);
    tables.delete(table);
    tables.set((all[at] = both), rows);
  }
}

/** @param {View} view @param {Element} container @param {Element[]} rows @returns {Collection | null} */
function asTable(view, container, rows) {
  const heads = new Set(rows.filter((row, at) => isHeaderRow(view, row, rows[at + 1], at === 0)));
  const spans = (/** @type {Element} */ row) => row instanceof HTMLTableRowElement && row.cells.length === 1 && row.cells[0].colSpan > 1;
  // A row of one wide cell is the title of the table or of a group of its rows.
  const headers = [...heads].filter((row) => !spans(row)).flatMap((row) => cellsIn(view, row));
  // Of two rows of headers, the lower names the columns.
  const lowest = headers.filter((cell) => !headers.some((other) => boxOf(other).top >= boxOf(cell).bottom - 1 && sharedWidth(boxOf(other), boxOf(cell)) > 2 && other.textContent?.trim() && roleOf(other) === 'columnheader' && rows.indexOf(/** @type {Element} */ (other.parentElement)) < heads.size));
  const columns = lowest
    .map((cell) => ({ name: tidyName(tidy(view.text(cell)).split('\n').find((line) => /[\p{L}\p{N}#]/u.test(line)) ?? '') || nameOf(view, cell, 'columnheader'), box: boxOf(cell) }))
    .filter(({ name }) => name)
    .sort((one, other) => one.box.left - other.box.left);
  const body = rows.filter((row) => !heads.has(row) && row.parentElement?.localName !== 'tfoot');
  const drawn = (/** @type {Element} */ row) => view.text(row).trim() || row.querySelector('input, select, textarea, img, svg, button');
  const records = joinedPanes(view, body).filter((parts) => parts.some(drawn) && !spans(parts[0]) && !(body.length < 2 && saysThereAreNone(view, parts[0])));
  if (headers.length < 2 && container.localName === 'table' && !container.hasAttribute('role')) {
    const frames = container.querySelector('table, h1, nav, main, iframe') || rows.some((row) => heightOf(boxOf(row)) > 200);
    if (frames || !records.length) return null;
  }
  const fields = records.filter(([row]) => view.find(row, isField).length).length;
  const isForm = columns.length < 2 && fields * 2 > records.length;
  const kept = new Set(records.flat());
  return collection(view, 'table', container, records, { columns, fillers: rows.filter((row) => !kept.has(row)), aside: isForm });
}

/** @param {View} view @param {Element} container @param {boolean} isData */
function standsAside(view, container, isData) {
  const size = (/** @type {Element} */ one) => view.entry(one).end - view.entry(one).start;
  for (const one of around(container)) {
    const role = roleOf(one);
    if (role === 'main' || role === 'listbox' || isDialog(one) || one === view.root || !view.entries.has(one)) return false;
    if (ASIDE_ROLES.has(role) || one.localName === 'footer') return true;
    if (!isData && size(one) * 2 < size(view.root) && ASIDE_MARKUP.test(markupWords(one).replaceAll('_', ' '))) return true;
  }
  return false;
}

/** @param {View} view @param {Collection['kind']} kind @param {Element} container @param {Element[][]} records @param {Partial<Collection>} more @returns {Collection} */
function collection(view, kind, container, records, { columns = [], fillers = [], aside = false } = {}) {
  const first = records[0]?.[0];
  const isLinkBar = kind !== 'table' && records.length > 1 && records.every(([one]) => boxOf(one).top === boxOf(first).top && !tidy(view.text(one)).includes('\n'));
  const look = first ? digestOfLook(container, first) : '';
  aside ||= isLinkBar || standsAside(view, container, columns.length > 0 || cardLooks.has(look)) || (!!first && isInMessage(view, first));
  /** @type {Collection} */
  const made = { kind, container, columns, fillers, aside, records: [], look };
  made.records = inScreenOrder(records, ([one]) => boxOf(one)).map((parts) => ({ parts, collection: made }));
  return made;
}

/** Plain boxes whose parts line up under those of a box that is set as a header. @param {View} view @param {Element} head @returns {Collection | null} */
function tableOfBoxes(view, head) {
  const { start, end } = view.entry(head);
  const isSetOff = (/** @type {Element} */ one) =>
    isBold(view, one) || /\bt?head(er)?\b/.test(markupWords(one)) || view.runsIn(one).every((run) => view.entry(run.parent).style.textTransform === 'uppercase');
  if (end - start > 150 || roleOf(head) || view.runsIn(head).length < 2 || !isSetOff(head)) return null;
  const titles = view.children(head);
  const columns = titles.map((cell) => ({ name: tidyName(oneLine(view.text(cell))), box: boxOf(cell) }));
  const named = columns.filter(({ name }) => name);
  const isHeader = named.length > 1 && named.every(({ name, box }) => !/\p{Sc}\s*\d|^[\d.,]+%?$/u.test(name.replace(/^20\d\d$/, '')) && onOneLine(box, named[0].box));
  const parent = parentOf(head);
  if (!isHeader || !parent) return null;
  const linesUp = (/** @type {Element} */ row) => {
    const boxes = view.children(row).map(boxOf);
    const isUnder = (/** @type {Box} */ box, /** @type {number} */ at) => Math.min(Math.abs(box.left - columns[at].box.left), Math.abs(box.right - columns[at].box.right)) < 6;
    return boxes.length === columns.length && boxes.every(isUnder) && boxes[0].top >= columns[0].box.bottom - 1;
  };
  const following = view.children(parent).filter((one) => view.entry(one).place > view.entry(head).place);
  // The rows may have a wrapper of their own.
  const candidates = following.length && !linesUp(following[0]) ? view.children(following[0]) : following;
  const stop = candidates.findIndex((row) => !linesUp(row));
  const rows = stop < 0 ? candidates : candidates.slice(0, stop);
  if (!rows.length || isSetOff(rows[0]) || roleOf(rows[0]) === 'row' || columns.some((_, at) => titles[at].querySelector('h1, h2, h3'))) return null;
  // A last row that is set as the header is holds the totals.
  const records = rows.filter((row) => row !== rows.at(-1) || !isSetOff(row));
  return collection(view, 'table', parent, records.map((row) => [row]), { columns: named, fillers: [head, ...rows.slice(records.length)] });
}

/** A card with one line of text is told from a paragraph by its frame. @param {View} view @param {Element} box */
const isPlainCard = (view, box) => !roleOf(box) && box.classList.length > 0 && isFramed(view.entry(box).style) && !isMarkedAsMessage(view, box);

/** Siblings with no role that are built alike. @param {View} view @param {Element} parent */
function* cardsIn(view, parent) {
  const children = view.children(parent).filter((child) => ['', 'link', 'button', 'figure', 'group'].includes(roleOf(child)) && !view.entry(child).inline && (child.firstElementChild || isPlainCard(view, child)) && child.localName !== 'p' && view.hasText(child));
  const shape = (/** @type {Element} */ one) => {
    const { place, after } = view.entry(one);
    return view.elements.slice(place + 1, Math.min(after, place + 30)).filter((inner) => view.hasText(inner)).slice(0, 2).map(lookOf).join(' ');
  };
  for (const group of grouped(children, lookOf).values()) {
    if (cardLooks.has(digestOfLook(parent, group[0]))) {
      yield group;
      continue;
    }
    if (group.length < 2 || group[0].matches('thead, tbody, tfoot')) continue;
    const commonest = Math.max(...Array.from(grouped(group, shape).values(), (alike) => alike.length));
    const isForm = view.find(group[0], (one) => isField(one) && roleOf(one) !== 'spinbutton').length > 0;
    // A bar of the same buttons above and below the content is no list.
    const differ = group.some((one) => view.text(one) !== view.text(group[0]));
    if (commonest >= Math.max(2, 0.75 * group.length) && differ && !isForm) yield group;
  }
}

/** @param {View} view @returns {Collection[]} */
function collectionsOf(view) {
  const items = view.find(view.root, (one) => ITEM_ROLES.has(roleOf(one)));
  const rows = items.filter((one) => roleOf(one) === 'row' && !/^(none|presentation)$/.test((one.localName === 'tr' && !one.role && one.closest('table')?.role) || ''));
  const tables = grouped(rows, (row) => closest(row, (one) => TABLE_ROLES.has(roleOf(one))) ?? parentOf(row) ?? view.root);
  joinTables(view, tables);
  const found = [...tables].flatMap(([container, own]) => asTable(view, container, own) ?? []);
  for (const head of view.elements.filter((one) => one.childElementCount > 1)) {
    const table = tableOfBoxes(view, head);
    if (table && !found.some(({ container }) => container === table.container)) found.push(table);
  }
  const inTables = new Set(found.flatMap(({ records }) => records.flatMap(({ parts }) => parts)));
  const holderOf = (/** @type {Element} */ one) => closest(one, (outer) => roleOf(outer) === HOLDER_ROLES[roleOf(one)]) ?? parentOf(one) ?? view.root;
  for (const [holder, own] of grouped(items.filter((one) => roleOf(one) !== 'row' && !inTables.has(one) && view.text(one).trim()), holderOf)) {
    const fillers = own.length < 2 ? own.filter((one) => saysThereAreNone(view, one)) : [];
    const records = own.filter((one) => !fillers.includes(one)).map((one) => [one]);
    found.push(collection(view, roleOf(own[0]) === 'option' ? 'options' : 'list', holder, records, { fillers }));
  }
  const taken = new Set(found.map(({ container }) => container));
  for (const parent of view.elements) {
    if (taken.has(parent) || inTables.has(parent) || ITEM_ROLES.has(roleOf(parent)) || (parent.childElementCount < 2 && !cardLooks.size && !parent.shadowRoot)) continue;
    const [cards] = [...cardsIn(view, parent)].sort((one, other) => other.length - one.length);
    if (cards && !inTables.has(cards[0])) found.push(collection(view, 'cards', parent, cards.map((one) => [one])));
  }
  // Boxes that are alike and hold a table, or the page's own title, are its layout. So are a few around a real list.
  const holdersOf = (/** @type {Element[]} */ inner) => new Set(inner.flatMap((one) => around(one)));
  const framing = holdersOf([...found.filter(({ kind }) => kind === 'table').flatMap(({ container, records }) => [container, ...(records[0]?.parts ?? [])]), ...view.find(view.root, (one) => one.localName === 'h1')]);
  const wrapping = holdersOf(found.filter(({ kind, records }) => kind !== 'cards' && records.length > 2).map(({ container }) => container));
  const isLayout = (/** @type {Collection} */ { kind, records }) =>
    ['cards', 'list'].includes(kind) && records.some(({ parts: [one] }) => roleOf(one) !== 'treeitem' && (framing.has(one) || (records.length < 4 && wrapping.has(one))));
  return found.filter((one) => !isLayout(one)).sort((one, other) => view.entry(one.container).place - view.entry(other.container).place);
}

/** @param {View} view @returns {Map<Element, Item>} */
const recordsByPart = (view) => new Map(view.once(collectionsOf).flatMap(({ records }) => records.flatMap((record) => record.parts.map((part) => /** @type {const} */ ([part, record])))));

/** The one that `root` is, or else the content's collections in it, without those inside a record. @param {View} view @param {Element} root */
function collectionsIn(view, root) {
  const all = view.once(collectionsOf);
  const own = all.filter(({ container }) => container === root);
  if (own.length && root !== view.root) return own;
  const inside = all.filter(({ container }) => holds(root, container));
  const content = inside.filter(({ aside }) => !aside);
  const nested = (/** @type {Collection} */ { container }) =>
    closest(container, (one) => one !== root && content.includes(/** @type {Collection} */ (view.once(recordsByPart).get(one)?.collection)));
  return (content.length || root === view.root ? content : inside).filter((one) => !nested(one));
}

/** @param {View} view */
const tallCells = (view) => view.find(view.root, (one) => one instanceof HTMLTableCellElement && one.rowSpan !== 1);

/** A row's own cells, and those that reach down into it. @param {View} view @param {Element} row */
function cellsAcross(view, row) {
  if (roleOf(row) !== 'row') return view.children(row);
  const reaches = (/** @type {Element} */ cell) => cell.parentElement !== row && cell.parentElement?.parentElement === row.parentElement && sharedHeight(boxOf(cell), boxOf(row)) > 2;
  return [...cellsIn(view, row), ...view.once(tallCells).filter(reaches)];
}

/** By the name of its column. @param {View} view @param {Item} record @returns {Map<string, Element>} */
function cellsOf(view, { parts, collection: { columns } }) {
  const cells = columns.length ? parts.flatMap((part) => cellsAcross(view, part)).map((cell) => ({ cell, box: boxOf(cell) })) : [];
  const under = new Map();
  for (const { name, box } of columns) {
    const middle = (box.left + box.right) / 2;
    const across = cells.filter((one) => one.box.left <= middle && one.box.right > middle);
    // A column that has scrolled under a pinned one has a cell of its own in the same place.
    const fit = (/** @type {Box} */ one) => Math.abs(one.left - box.left) + Math.abs(one.right - box.right);
    const [best] = across.sort((one, other) => fit(one.box) - fit(other.box));
    if (best && !under.has(name)) under.set(name, best.cell);
  }
  return under;
}

/** @template T @param {Iterable<[string, T]>} named @param {string} column @returns {T | undefined} */
function underColumn(named, column) {
  const all = [...named];
  return (all.find(([name]) => bare(name) === bare(column)) ?? all.find(([name]) => hasWords(name, column)))?.[1];
}

// @ts-check
// The parts of a page that have a title. Where no element wraps one, it is the title and what follows it.

/** @typedef {{ title: string, heading: Element, parts: Element[] }} Region */

/** @param {Element} element */
const isDialog = (element) => ['dialog', 'alertdialog'].includes(roleOf(element)) || element.matches('.modal, .dialog, [aria-modal=true]');

/** @param {Element} element */
const levelOf = (element) => (roleOf(element) === 'heading' ? Number(element.ariaLevel ?? element.localName.slice(1)) || 2 : 7);

/** @param {View} view @returns {Region[]} */
function regionsOf(view) {
  const headings = view.find(view.root, (one) => (roleOf(one) === 'heading' || ['legend', 'summary', 'caption'].includes(one.localName)) && view.hasText(one));
  const places = headings.map((one) => view.entry(one).place);
  return headings.map((heading, at) => {
    let [end, start] = [at + 1, at - 1];
    while (end < headings.length && levelOf(headings[end]) > levelOf(heading)) end++;
    while (start >= 0 && levelOf(headings[start]) > levelOf(heading)) start--;
    const [before, next] = [places[start] ?? -1, places[end] ?? Infinity];
    const title = tidyName(oneLine(view.text(heading)));
    const startsWithIt = (/** @type {Element} */ one) => view.runFrom(view.entry(heading).start) - view.runFrom(view.entry(one).start) <= 1;
    let box = heading;
    for (const one of around(parentOf(heading))) {
      if (one === view.root || !view.entries.has(one) || view.entry(one).after > next || view.entry(one).place < before || !startsWithIt(one)) break;
      box = one;
      const isUnit = one.matches('section, article, aside, fieldset, details, dialog, form, table, li, [role]');
      if (isUnit && view.runsIn(one).length > view.runsIn(heading).length) break;
    }
    const parent = parentOf(box);
    const hasContent = view.runsIn(box).some((run) => !holds(heading, run.parent) && !closest(run.parent, (one) => roleOf(one) === 'button')) || box.matches('section, fieldset, details') || heightOf(boxOf(box)) > 3 * heightOf(boxOf(heading));
    const following = hasContent || !parent ? [] : view.children(parent).filter((one) => view.entry(one).place > view.entry(box).place && view.entry(one).after <= next);
    return { title, heading, parts: [box, ...following] };
  });
}

/** The heading that a collection stands under, when no other comes between. @param {View} view @param {Collection} list */
function titleOf(view, { container }) {
  const stated = statedLabel(view, container) || tidyName(container.querySelector(':scope > caption')?.textContent ?? '');
  if (stated) return stated;
  const first = view.once(recordsByPart);
  const region = view.once(regionsOf).findLast(({ heading, parts }) =>
    parts.some((part) => holds(part, container)) && !closest(heading, (one) => first.get(one)?.collection.container === container));
  return region?.title ?? '';
}

// @ts-check
// Toasts, flash messages and validation errors. Each is known by its role, markup or colour, and never by its words alone.

/** @typedef {'success' | 'error' | 'warning'} Tone */
/**
 * @typedef {object} PageMessage
 * @property {string} text
 * @property {Tone | null} tone
 * @property {boolean} fresh it came after the last action
 * @property {boolean} doubtful it proves no claim that there is a message, yet spoils a claim that there is none
 * @property {boolean} announced the page means it to be noticed now
 * @property {Element} [element]
 */

const LIVE_REGION = '[role=alert], [role=status], output';
const MESSAGE_MARKUP = /toast|snack|flash|alert|notif|notice|message|\bmsg|error|feedback/;
const NOT_MESSAGE_MARKUP = /\b(btn|button|badge|label|tag|chip|icon|progress)\b/;
/** @type {[Tone | null, RegExp][]} */
const TONE_MARKUP = [['error', /error|danger|invalid|fail|negative/], ['warning', /warn/], ['success', /success|positive/], [null, /\binfo\b/]];
const LONGEST_MESSAGE = 800;
// Only for a message whose tone the page does not show. Such words raise a doubt, and prove nothing.
const FAILURE_WORDING = /\b(errors?|failed|failure|invalid|unable|could ?n[o']t|can ?not|can't|went wrong|incorrect|denied|wrong|required|must|refused|rejected|declined|already|expired|missing)\b/;
const SUCCESS_WORDING = /\b(success\w*|saved|created|added|updated|changed|deleted|removed|sent|submitted|published|placed|uploaded|thanks?|completed?|confirmed|done)\b/;

/** @param {string} css @returns {Tone | null} */
function toneOfColour(css) {
  const [red, green, blue, alpha] = colourOf(css);
  const [most, least] = [Math.max(red, green, blue), Math.min(red, green, blue)];
  // A pale tint counts, and a grey with a cast does not.
  if (alpha < 0.05 || most - least < (least > 200 ? 9 : 45)) return null;
  const hue = ((Math.atan2(Math.sqrt(3) * (green - blue), 2 * red - green - blue) * 180) / Math.PI + 360) % 360;
  return hue < 14 || hue > 335 ? 'error' : hue < 60 ? 'warning' : hue > 75 && hue < 170 ? 'success' : null;
}

/** @param {View} view @param {Element} message @returns {Tone | null | undefined} */
function toneOf(view, message) {
  const inner = view.find(message, (one) => !closest(one, (outer) => outer !== message && holds(message, outer) && outer.matches('a, button')));
  const parent = parentOf(message);
  const wrapper = parent && parent !== view.root && view.runsIn(parent).length <= view.runsIn(message).length + 2 ? [parent] : [];
  const all = [...inner, ...wrapper];
  for (const one of all) {
    const words = `${markupWords(one)} ${Array.from(one.attributes, ({ name, value }) => (name.startsWith('data-') && value.length < 12 ? value : '')).join(' ')}`;
    const marked = TONE_MARKUP.find(([, pattern]) => pattern.test(words));
    if (marked) return marked[0];
  }
  // A view of one toast does not have its wrapper.
  const painted = all.filter((one) => view.entries.has(one)).flatMap((one) => {
    const { style } = view.entry(one);
    const ink = one instanceof SVGGeometryElement ? [style.fill, style.stroke] : view.runsIn(one)[0]?.parent === one ? [style.color] : [];
    return [style.backgroundColor, ...ink, ...(parseFloat(style.borderLeftWidth) ? [style.borderLeftColor] : [])];
  });
  const tones = new Set(painted.filter((css) => css !== 'none' && !css.startsWith('url')).map(toneOfColour).filter(Boolean));
  return tones.size === 1 ? [...tones][0] : undefined;
}

/** @param {View} view @param {Element} element */
function isMarkedAsMessage(view, element) {
  if (!element.matches(LIVE_REGION)) {
    const words = markupWords(element);
    const isToned = /success|warning|danger/.test(words) && !view.entry(element).inline && !element.querySelector('h2, h3, h4, button');
    if (!(MESSAGE_MARKUP.test(words) || isToned) || NOT_MESSAGE_MARKUP.test(words)) return false;
    if (element.closest('a, button, nav') || element.matches('body, main, label, input, textarea, select, tr, td')) return false;
    if (element.closest('td') && element.closest('table')?.querySelector('th')) return false;
  }
  const { start, end } = view.entry(element);
  const text = end - start < 200 ? view.text(element).trim() : '';
  return /[\p{L}\p{N}]/u.test(text) && text.length < LONGEST_MESSAGE && !element.querySelector('input:not([type=hidden]), textarea, select, table, h1');
}

/** @param {View} view @param {Element} element */
const isFresh = (view, element) => !activity.wasShown(view.text(element)) || activity.rewrote(element);

/** Words in a tone's colour. Many labels are coloured too, so they count only as the answer to an action. @param {View} view @param {Set<Element>} marked */
function colouredMessages(view, marked) {
  const answersAForm = !activity.acted() && document.referrer.startsWith(location.origin);
  if (!activity.acted() && !answersAForm) return [];
  const coloured = [...new Set(view.runs.filter(({ text }) => /\p{L}{2}/u.test(text)).map(({ parent }) => parent))].filter((one) => toneOfColour(view.entry(one).style.color));
  return coloured.filter((one) => {
    if (closest(one, (outer) => marked.has(outer) || CONTROL_ROLES.has(roleOf(outer)) || ['heading', 'navigation', 'listitem'].includes(roleOf(outer)) || outer.matches('pre, code, label'))) return false;
    if (one.closest('table')?.querySelector('th') || toneOfColour(getComputedStyle(view.root).color)) return false;
    const byAForm = one.closest('form') || around(one, 3).some((outer) => outer.nextElementSibling?.localName === 'form');
    return answersAForm ? byAForm && /\S\s+\S/.test(view.text(one)) : !activity.wasShown(view.text(one));
  });
}

/** @param {View} view @returns {(PageMessage & { element: Element })[]} */
function messagesOf(view) {
  const marked = view.find(view.root, (one) => isMarkedAsMessage(view, one));
  // A list of messages is not one itself, or words from two of them would add up to a third.
  const single = marked.flatMap((element) => {
    const items = view.find(element, (one) => one !== element && one.matches('li, [role=alert], [role=status]') && view.hasText(one));
    const inner = outermost(marked.filter((one) => one !== element && element.contains(one)));
    const alike = inner.length > 1 && inner.every((one) => lookOf(one) === lookOf(inner[0]));
    return items.length > 1 ? items : alike ? inner : [element];
  });
  return [...new Set([...single, ...colouredMessages(view, new Set(marked))])].map((element) => {
    const tone = toneOf(view, element);
    const isLive = !!element.closest(LIVE_REGION);
    // An inbox and a clickable toast look alike: each has a link of several lines.
    const doubtful = !isLive && Array.from(element.querySelectorAll('a[href]')).some((link) => view.text(link).trim().includes('\n'));
    const fresh = isFresh(view, element);
    const announced = tone !== null && (isLive || /toast|snack|flash|alert/.test(markupWords(element)) || (fresh && activity.acted()));
    return { element, text: view.text(element), tone: tone ?? null, fresh, doubtful, announced };
  });
}

/** @param {View} view */
const messageElements = (view) => new Set(view.once(messagesOf).filter(({ doubtful }) => !doubtful).map(({ element }) => element));

/** @param {View} view @param {Element} element */
const isInMessage = (view, element) => !!closest(element, (one) => view.once(messageElements).has(one));

/** The tone that its words suggest. @param {string} text @returns {Tone | null} */
function toneOfWords(text) {
  const words = folded(text).replace(/\b(no|0|without) (errors?|failed)\b/g, '');
  return FAILURE_WORDING.test(words) || DENIAL.test(words) ? 'error' : SUCCESS_WORDING.test(words) ? 'success' : null;
}

// A toast may be gone before anybody looks, so each is noted as it comes.
/** @typedef {PageMessage & { element: Element, stamp: number }} NotedMessage */
/** @type {{ action: number, messages: Map<string, NotedMessage> }} */
let noted = { action: -1, messages: new Map() };
/** Each with the stamp that the page's requests had when it changed. @type {Map<Element, number>} */
const toNote = new Map();

function noteToasts() {
  if (noted.action !== activity.actions()) noted = { action: activity.actions(), messages: new Map() };
  for (const element of outermost([...toNote.keys()].filter((one) => one.isConnected && one.getElementsByTagName('*').length < 100))) {
    for (const message of messagesOf(new View(element))) {
      if (message.fresh && noted.messages.size < 50) noted.messages.set(oneLine(message.text), { ...message, stamp: toNote.get(element) ?? 0 });
    }
  }
}

/** @param {MutationRecord[]} records @param {number} stamp */
function watchForToasts(records, stamp) {
  const isToast = (/** @type {Element} */ one) => one.matches(LIVE_REGION) || /toast|snack|flash|alert|notif|error/.test(markupWords(one));
  /** @type {Set<Element>} */
  const found = new Set();
  for (const { target, addedNodes } of records.length < 200 ? records : []) {
    const changed = closest(target instanceof Element ? target : target.parentElement, (one) => one !== document.body && one.childElementCount < 20 && isToast(one));
    const added = Array.from(addedNodes).filter((node) => node instanceof Element).filter((one) => isToast(one) || one.querySelector(LIVE_REGION));
    for (const one of [...added, ...(changed ? [changed] : [])]) found.add(one);
  }
  const news = [...found].filter((one) => !toNote.has(one));
  for (const one of found) toNote.set(one, stamp);
  if (!news.length) return;
  // Most fade in, and cannot be seen at first.
  void activity.pause(20).then(noteToasts).then(() => activity.pause(200)).then(() => (noteToasts(), news.forEach((one) => toNote.delete(one))));
}

/** It was shown ahead of the server's answer, which then turned a write down or put other words in its place. @param {NotedMessage} message */
function isWithdrawn({ element, text, stamp }) {
  const { begun, refusedAt } = activity.requests;
  const instead = element.isConnected ? folded(element.textContent ?? '') : '';
  return stamp < refusedAt || (stamp < begun && !!instead && !instead.replaceAll(' ', '').includes(folded(text).replaceAll(' ', '')));
}

/** Those that came after the last action and have gone again. @param {PageMessage[]} shown */
function bygoneMessages(shown, { withdrawnToo = false } = {}) {
  const now = shown.map(({ text }) => oneLine(text));
  const all = noted.action === activity.actions() ? [...noted.messages] : [];
  return all.filter(([text, message]) => !now.includes(text) && (withdrawnToo || LOADING_TEXT.test(text) || !isWithdrawn(message))).map(([, message]) => message);
}

// @ts-check
// The states that an element can be in, and the signs that a page is still loading.

const LOADING_TEXT = /^(loading|please wait|saving|processing|searching|fetching)(\W*|\b.{0,30}(\.\.\.|…))$/i;

/** The same words are often the status of an order or a job, which stands as a value among others. @param {Element} element @param {string} text */
function saysItIsLoading(element, text) {
  const trailsOff = /\.\.\.|…/.test(text);
  const isOfThePage = /^(loading|please wait|fetching)/i.test(text);
  const row = element.closest('td, [role=cell], [role=gridcell]')?.parentElement;
  const isInALine = getComputedStyle(element).display.startsWith('inline') && element.parentElement?.textContent?.trim() !== text;
  const isValue = !!element.closest('dd') || (!!row && row.textContent?.trim() !== text) || isInALine;
  if (element.closest('button:disabled') || (trailsOff && (isOfThePage || !isValue))) return true;
  return isOfThePage && !isValue && !element.closest('td, li, a, h1, h2, h3, button, [role=tab]');
}

/** @param {Element} element */
function isSpinner(element) {
  if (element.matches('[aria-busy=true], progress:indeterminate, [role=progressbar]:not([aria-valuenow])')) return true;
  const text = element.firstElementChild ? '' : (element.textContent ?? '').trim();
  if (LOADING_TEXT.test(text)) return saysItIsLoading(element, text);
  if (!/\b(spinner|spin|loader|loading|skeleton|throbber)\b/.test(markupWords(element).replace(/_/g, ' '))) return false;
  return element.getAnimations({ subtree: true }).length > 0 || element.matches('img, .spinner, #spinner, .loader');
}

/** @typedef {(element: Element, view: View) => boolean | undefined} StateOf */

/** Whether every run of text in an element has a style. @param {(element: Element) => unknown} test @returns {StateOf} */
const styled = (test) => (element, view) => {
  const runs = view.runsIn(element);
  return runs.length ? runs.every(({ parent }) => test(parent)) : undefined;
};

/** The tick box that a label or a row stands for. @param {Element} element @param {View} view */
function tickOf(element, view) {
  if (isTickLike(element) || element.hasAttribute('aria-pressed')) return element;
  const label = element.closest('label');
  if (label?.control) return label.control;
  const inside = view.find(element, isTickLike);
  return inside.length === 1 ? inside[0] : element;
}

/** Each gives undefined for an element that has no such state, which fails a check either way. @type {Record<string, StateOf>} */
const STATES = {
  checked(element, view) {
    const tick = tickOf(element, view);
    return isTick(tick) ? tick.checked : (aria(tick, 'checked') ?? aria(tick, 'pressed'));
  },
  pressed: (element) => aria(element, 'pressed') ?? aria(element, 'checked'),
  enabled: (element) => !element.matches(':disabled, .disabled') && !element.closest('[aria-disabled=true]'),
  selected(element, view) {
    if (isTick(element)) return element.checked;
    if (element instanceof HTMLOptionElement) return element.selected;
    const own = aria(element, 'selected') ?? aria(element, 'checked') ?? aria(element, 'pressed');
    if (own !== undefined) return own;
    if (ITEM_ROLES.has(roleOf(element)) && tickOf(element, view) !== element) return STATES.checked(element, view);
    const current = (/** @type {Element | null} */ one) => !!one?.matches('[aria-current]:not([aria-current=false]), .active, .selected, .current, .is-active');
    return current(element) || (element.parentElement?.localName === 'li' && current(element.parentElement));
  },
  expanded: (element) => aria(element, 'expanded') ?? /** @type {any} */ (element.localName === 'summary' ? element.parentElement : element).open,
  focused: (element) => element === focused(),
  editable: (element) => element.matches(':read-write, select:enabled'),
  required: (element) => element.matches(':required, [aria-required=true]'),
  invalid: (element) => element.matches('[aria-invalid=true], :user-invalid, .is-invalid'),
  struck: styled((element) => closest(element, (one) => getComputedStyle(one).textDecorationLine.includes('line-through'))),
  bold: styled((element) => Number(getComputedStyle(element).fontWeight) >= 600),
  italic: styled((element) => getComputedStyle(element).fontStyle !== 'normal'),
};

// @ts-check
// The page's clock, which a flow can set and advance. Playwright's own replaces the timers that rest is told from.

// More than this in one advance are skipped over, as a laptop's are while it sleeps.
const MOST_TIMERS_RUN = 20_000;

const clock = (() => {
  const RealDate = Date;
  const realNow = performance.now.bind(performance);
  const [setTimer, setRepeating, clearTimer] = [window.setTimeout.bind(window), window.setInterval.bind(window), window.clearTimeout.bind(window)];
  /** By the id that the page holds. @type {Map<number, { due: number, every?: number, run: () => void, real: number }>} */
  const pending = new Map();
  // How far the date is from the real one, and how far this document has been advanced.
  let [skew, advanced] = [0, 0];
  let [isSkewed, isAdvancing] = [false, false];

  const elapsed = () => realNow() + advanced;
  const dateNow = () => Math.round(RealDate.now() + skew);

  /** @param {number} id */
  function fire(id) {
    const timer = pending.get(id);
    if (timer?.every === undefined) pending.delete(id);
    else timer.due = elapsed() + timer.every;
    timer?.run();
  }

  for (const [name, start] of /** @type {const} */ ([['setTimeout', setTimer], ['setInterval', setRepeating]])) {
    /** @type {any} */ (window)[name] = new Proxy(window[name], {
      apply(_, __, [callback, delay, ...rest]) {
        if (typeof callback !== 'function') return start(callback, delay, ...rest);
        const ms = Math.max(0, delay | 0);
        /** @type {number} */
        const id = start(() => fire(id), delay);
        pending.set(id, { due: elapsed() + ms, every: name === 'setInterval' ? Math.max(ms, 4) : undefined, run: () => callback.apply(window, rest), real: id });
        return id;
      },
    });
  }
  for (const name of /** @type {const} */ (['clearTimeout', 'clearInterval'])) {
    /** @type {any} */ (window)[name] = new Proxy(window[name], {
      apply(_, __, [id]) {
        clearTimer(pending.get(Number(id))?.real ?? id);
        pending.delete(Number(id));
      },
    });
  }

  function skewTheDate() {
    if (isSkewed) return;
    isSkewed = true;
    window.Date = new Proxy(RealDate, {
      construct: (target, args, newTarget) => Reflect.construct(target, args.length ? args : [dateNow()], newTarget),
      apply: () => new RealDate(dateNow()).toString(),
      get: (target, name) => (name === 'now' ? dateNow : Reflect.get(target, name)),
    });
    RealDate.prototype.constructor = window.Date;
    performance.now = elapsed;
    const formats = Intl.DateTimeFormat.prototype;
    const [format, toParts] = [Object.getOwnPropertyDescriptor(formats, 'format')?.get, formats.formatToParts];
    Object.defineProperty(formats, 'format', {
      get() {
        const formatted = format?.call(this);
        return (date = dateNow()) => formatted(date);
      },
    });
    formats.formatToParts = function (date = dateNow()) {
      return toParts.call(this, date);
    };
  }

  /** Lets the promises that a timer has settled run, so that the timers which they set count too. */
  const nextTask = () => new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = resolve;
    port2.postMessage(0);
  });

  /** @param {number} ms */
  function moveOn(ms) {
    skew += Math.max(0, ms);
    advanced += Math.max(0, ms);
  }

  /** Runs each timer that falls due, in order and at its own time. @param {number} ms */
  async function advance(ms) {
    skewTheDate();
    isAdvancing = true;
    const [end, goal] = [elapsed() + ms, advanced + ms];
    for (let count = 0; count < MOST_TIMERS_RUN; count++) {
      for (const { real } of pending.values()) clearTimer(real);
      const [id, timer] = [...pending].reduce((first, one) => (one[1].due < first[1].due ? one : first), /** @type {[number, { due: number }]} */ ([0, { due: Infinity }]));
      if (timer.due > end) break;
      moveOn(Math.min(timer.due - elapsed(), goal - advanced));
      try {
        fire(id);
      } catch (error) {
        reportError(error);
      }
      await nextTask();
    }
    moveOn(goal - advanced);
    for (const [id, timer] of pending) {
      clearTimer(timer.real);
      timer.real = setTimer(() => {
        if (timer.every !== undefined) timer.real = setRepeating(() => fire(id), timer.every);
        fire(id);
      }, timer.due - elapsed());
    }
    isAdvancing = false;
  }

  return {
    advance,
    realTimeout: setTimer,
    isAdvancing: () => isAdvancing,
    /** Null for a text that is no time. One with no zone is in the browser's. @param {string} time */
    skewFor: (time) => (Number.isNaN(RealDate.parse(time)) ? null : RealDate.parse(time) - RealDate.now()),
    /** @param {number} ms */
    setSkew(ms) {
      if (ms) skewTheDate();
      skew = ms;
    },
  };
})();

// @ts-check
// Which of the page's requests belong to what the flow did, and which are background work. That is told from what set
// a request off and how it repeats, and never from its path.

// A request that repeats this often on a timer is a poll.
const POLLS = 3;
// So is a chain of this many that has gone on for `OVERDUE_MS`.
const LONG_CHAIN = 6;
const OVERDUE_MS = 5000;
// After this long, a request that no action asked for is taken to be held open on purpose.
const ENDLESS_MS = Math.min(2 * OVERDUE_MS, 0.75 * (settings.stepMs ?? Infinity));

/**
 * What the running code descends from.
 * @typedef {object} Cause
 * @property {number} action how many actions there had been when it began
 * @property {boolean} [paced] a timer came between
 * @property {PageRequest} [after] the request whose answer it handles
 */
/**
 * @typedef {object} PageRequest
 * @property {string} key its method and path
 * @property {number} at
 * @property {boolean} writes
 * @property {Cause} cause
 * @property {boolean} background
 * @property {boolean} asked an action set it off, and it is not the next link of a chain of reads
 * @property {boolean} own it goes to an allowed host
 * @property {boolean} staged the flow itself decides how it ends, with a mock or by being offline
 * @property {boolean} held a mock delays it, so that the flow can look at the page meanwhile
 */

class Requests {
  /** @type {Set<PageRequest>} */
  open = new Set();
  // How many have begun that are no background work.
  begun = 0;
  // The value of `begun` at the last write that was turned down.
  refusedAt = -1;
  /** The reads that last ended in a server error, each with the page that it was for. @type {Map<string, { page: string, told: string }>} */
  failed = new Map();
  /** Since the last action. @type {Map<string, { count: number, since: number }>} */
  #series = new Map();
  /** How often each very request was made in this document. @type {Map<string, number>} */
  #made = new Map();
  #actions = 0;

  /** @param {() => number} now */
  constructor(now) {
    this.now = now;
  }

  /** @param {number} actions */
  noteAction(actions) {
    this.#actions = actions;
    this.#series.clear();
    for (const request of this.open) if (!request.writes && this.now() - request.at > OVERDUE_MS) request.background = true;
  }

  /**
   * Null for one that the config leaves out. `body` is undefined where it cannot be compared.
   * @param {string} method @param {string} address @param {string | undefined} body @param {Cause} cause
   */
  begin(method, address, body, cause) {
    const url = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI) : new URL(location.href);
    if (settings.ignore.some((pattern) => new RegExp(pattern).test(url.href))) return null;
    const key = `${method.toUpperCase()} ${url.origin === location.origin ? '' : url.origin}${url.pathname}`;
    const writes = !/^(GET|HEAD) /.test(key);
    const { count, since } = this.#series.get(key) ?? { count: 0, since: this.now() };
    const [onPath, alike] = [key, body === undefined || body.length > 1e4 ? '' : `${key}${url.search} ${body}`].map((one) => {
      const before = this.#made.get(one) ?? 0;
      if (one) this.#made.set(one, before + 1);
      return before;
    });
    if (this.#made.size > 2000) this.#made.clear();
    this.#series.set(key, { count: count + 1, since });

    const isOfTheAction = cause.action === this.#actions && this.#actions > 0;
    const isCarriedOver = cause.action < this.#actions;
    const renews = cause.after?.key === key ? cause.after : null;
    // A write that says something new is waited for, unless nobody asked for it and it keeps coming.
    const mayRecur = !writes || alike > 0 || (!isOfTheAction && count >= POLLS);
    const recurs =
      (isCarriedOver && onPath > 0 && (cause.paced || !!renews)) ||
      (!!renews && (renews.background || this.now() - renews.at > OVERDUE_MS) && !(writes && isOfTheAction)) ||
      (!!cause.paced && count >= (alike >= POLLS || !isOfTheAction ? POLLS : LONG_CHAIN)) ||
      (count >= LONG_CHAIN && this.now() - since > OVERDUE_MS);
    const asked = writes ? cause.action > 0 : isOfTheAction && !renews;
    const mock = mockFor(method, url);
    return this.add({ key, at: this.now(), writes, cause, asked, background: mayRecur && recurs, own: isAllowed(url), staged: !!mock || !navigator.onLine, held: !!mock?.held });
  }

  /** @param {PageRequest} request */
  add(request) {
    this.open.add(request);
    if (!request.background) this.begun++;
    return request;
  }

  /** `status` is 0 for one that broke off, and undefined where it says nothing. @param {PageRequest} request @param {number} [status] */
  end(request, status) {
    this.open.delete(request);
    if (status === undefined || !request.own) return;
    if (request.writes && !request.background && (!status || status >= 400)) this.refusedAt = this.begun;
    if (request.staged || (status && status < 500)) this.failed.delete(request.key);
    else if (!request.writes && !request.background) this.failed.set(request.key, { page: location.pathname, told: `${request.key} ${status ? `answered ${status}` : 'got no answer'}` });
  }

  /** Whether a write is one of a batch that is still making headway. @param {PageRequest} request */
  isOfABatch({ key, writes, asked, background }) {
    return writes && asked && !background && this.now() - (this.#series.get(key)?.since ?? 0) < 2 * OVERDUE_MS;
  }

  holdsOne() {
    return [...this.open].some(({ held }) => held);
  }

  /** The first that is still to be waited for. @param {'writes' | 'prompt' | 'all'} which */
  awaited(which) {
    return [...this.open].find(({ at, writes, asked, background, held }) => {
      const age = this.now() - at;
      if (held && !background) return which === 'all';
      if (background || (!writes && which === 'writes')) return false;
      return writes || which === 'all' ? asked || age < ENDLESS_MS : age < OVERDUE_MS;
    });
  }
}

// @ts-check
// Ends short CSS animations as soon as they begin. Each would cost a frame in every 16 ms, and a wait.

// A longer one may be the page's timer, as the bar that closes a toast is.
const LONGEST_HURRIED_MS = 600;
const nextFrame = requestAnimationFrame.bind(window);

/** @param {Animation} animation */
function isOnlyMotion({ playState, playbackRate, effect }) {
  if (playState !== 'running' || playbackRate <= 0 || !(effect instanceof KeyframeEffect)) return false;
  const { delay, endTime } = effect.getComputedTiming();
  // A check may have to read the text before it has gone.
  const fadesText = () => Number(effect.getKeyframes().at(-1)?.opacity) === 0 && !!effect.target?.textContent?.trim();
  return !delay && typeof endTime === 'number' && endTime <= LONGEST_HURRIED_MS && !fadesText();
}

/** @param {Event} event */
function hurry(event) {
  const { target, pseudoElement } = /** @type {AnimationEvent} */ (event);
  const begun = target instanceof Element ? target.getAnimations({ subtree: !!pseudoElement }) : [];
  for (const animation of begun.filter(isOnlyMotion)) animation.finish();
  // The events of its end wait for the next frame, and Chromium draws none for an animation that has ended.
  if (begun.length) nextFrame(() => {});
}

/** These events do not leave a shadow tree. @param {Node} root */
function hurryAnimationsIn(root) {
  for (const type of ['transitionrun', 'animationstart']) root.addEventListener(type, hurry, true);
}

// @ts-check
// Whether the page has finished what the last action started.
//
// There are four degrees of rest, each asking more than the one before:
//   saved    no navigation, and no request that changes state
//   ready    the document has loaded, and no request is open
//   settled  also no late frame, short timer, animation or loading indicator, and the DOM has been still for a moment
//   certain  the same, with no allowance for a request or an indicator that is taking long
const DEGREES = ['saved', 'ready', 'settled', 'certain'];

const INSTANT_TIMER_MS = 30;
const LONGEST_TIMER_MS = 1500;
const STILL_MS = 50;
// A page that never stops changing, such as a clock, gets this long after the last action or response.
const RESTLESS_MS = 500;
const LATEST_FRAME_MS = 2000;
// A timer that renews itself this often with no action in between is background work.
const TIMER_RENEWALS = 3;
// These say that the page is slow or lively, and not that anything is still to come.
const [AT_WORK, CHANGING] = ['the page is still at work', 'the page is changing'];
/** @param {string | null | undefined} reason */
const isOnlyLively = (reason) => reason === AT_WORK || reason === CHANGING;

const activity = (() => {
  const now = performance.now.bind(performance);
  const later = clock.realTimeout;
  const requests = new Requests(now);
  /** @type {Map<number, number>} */
  const timers = new Map();
  /** @type {Map<string, number>} */
  const renewals = new Map();
  /** @type {Set<string>} */
  const endlessTimers = new Set();
  /** @type {Set<ShadowRoot>} */
  const shadowRoots = new Set();
  /** @type {Set<() => void>} */
  const watchers = new Set();
  let stirredAt = 0;
  let changedAt = 0;
  let framesDue = 0;
  let framesUndrawn = 0;
  let leaving = false;
  /** @type {string | null} */
  let textBefore = null;
  /** @type {string | null} */
  let foldedBefore = null;
  let textReadAt = -1;
  let handlersAdded = 0;
  /** @type {string | null} */
  let stateAtFirstTimer = null;
  // The user's actions so far. All the keys that are typed into one field are one.
  let actions = 0;
  let begunAtAction = 0;
  /** @type {EventTarget | null} */
  let typingIn = null;
  /** What was put into the page after the last action, each with its `stamp`. @type {WeakMap<Node, number>} */
  let rewritten = new WeakMap();
  /** How many actions there had been when each node came. @type {WeakMap<Node, number>} */
  const addedAt = new WeakMap();
  /** @type {Cause | null} */
  let running = null;

  const wake = () => watchers.forEach((watcher) => watcher());
  const cause = () => running ?? { action: actions };
  /** It stays the same for as long as no request is open or begins. */
  const stamp = () => (requests.awaited('all') ? requests.begun - 0.5 : requests.begun);

  // A callback goes on in the promises that it settles, so its cause holds until the next task.
  const nextTask = new MessageChannel();
  nextTask.port1.addEventListener('message', () => (running = null));
  nextTask.port1.start();
  /** @param {Cause} given */
  function enter(given) {
    if (!running) nextTask.port2.postMessage(0);
    running = clock.isAdvancing() ? { action: actions } : given;
  }

  // Frameworks draw on the next frame or task, so an action or a response is not over until one has passed.
  function stir() {
    stirredAt = now();
    framesDue++;
    framesUndrawn++;
    let done = false;
    const finish = () => {
      if (!done) framesDue--;
      done = true;
      wake();
    };
    nextFrame(() =>
      later(() => {
        finish();
        // One task more, since intersection observers hear of the frame only after it.
        later(() => (framesUndrawn--, wake()));
      }));
    later(finish, 50);
  }

  // A busy machine runs timers long before it draws. A hidden tab, or a frame out of view, may never draw.
  const frameIsLate = () => framesUndrawn > 0 && window === top && !document.hidden && now() - stirredAt < LATEST_FRAME_MS;

  function pageText() {
    const shadowed = [...shadowRoots].flatMap((root) => Array.from(root.childNodes, (node) => (node instanceof HTMLElement ? node.innerText : node.nodeValue)));
    return [document.body?.innerText, ...shadowed].join('\n');
  }

  function startAfresh() {
    running = null;
    renewals.clear();
    requests.noteAction(actions);
    stir();
  }

  /** @param {Event} event */
  function noteAction(event) {
    const target = event.composedPath()[0];
    const types = ['beforeinput', 'change'].includes(event.type) || (event instanceof KeyboardEvent && event.key?.length === 1);
    const begins = !['hashchange', 'popstate'].includes(event.type) && !(types && target === typingIn);
    if (begins) {
      actions++;
      begunAtAction = requests.begun;
      typingIn = types ? target : null;
      rewritten = new WeakMap();
    }
    stateAtFirstTimer = null;
    if (textBefore === null || (begins && changedAt >= textReadAt)) {
      textBefore = pageText();
      foldedBefore = null;
      textReadAt = now();
    }
    startAfresh();
  }

  /** Gives the function to call when it has ended. @param {PageRequest | null} request @param {PageRequest | null} [whole] */
  const closer = (request, whole = request) => (/** @type {number | undefined} */ status = undefined) => {
    if (!request || !whole || !requests.open.has(request)) return;
    requests.end(request, status);
    enter({ action: request.cause.action, after: whole });
    if (requests.isOfABatch(request)) renewals.clear();
    if (!request.background) stir();
  };

  /** @param {string} method @param {unknown} address @param {unknown} [body] */
  function open(method, address, body) {
    const comparable = body === undefined || body === null || typeof body === 'string' || body instanceof URLSearchParams;
    return requests.begin(method, String(address), comparable ? String(body ?? '') : undefined, cause());
  }

  /** @param {any} owner @param {string} name @param {(original: any, self: any, args: any[]) => unknown} apply */
  function wrap(owner, name, apply) {
    owner[name] = new Proxy(owner[name], { apply });
  }

  // A framework that renders in slices posts a message for each, and changes nothing until the last.
  wrap(MessagePort.prototype, 'postMessage', (post, self, args) => {
    if (self !== nextTask.port2) changedAt = now();
    return Reflect.apply(post, self, args);
  });

  /** @type {WeakMap<Response, PageRequest | null>} */
  const answered = new WeakMap();
  wrap(window, 'fetch', (fetch, self, args) => {
    const [input, options] = args;
    const request = open(options?.method ?? input?.method ?? 'GET', input?.url ?? input, options?.body ?? input?.body);
    const close = closer(request);
    /** @type {Promise<Response>} */
    const fetching = Reflect.apply(fetch, self, args);
    return fetching.then(
      (response) => (answered.set(response, request), close(response.status || undefined), response),
      (error) => (close(error instanceof TypeError && !leaving ? 0 : undefined), Promise.reject(error)),
    );
  });
  for (const reader of ['json', 'text', 'blob', 'arrayBuffer']) {
    wrap(Response.prototype, reader, (read, self, args) => {
      const whole = answered.get(self);
      const body = whole === undefined ? open('GET', self.url) : whole && requests.add({ ...whole, key: `the body of ${whole.key}`, writes: false });
      const close = closer(body, whole ?? body);
      return /** @type {Promise<unknown>} */ (Reflect.apply(read, self, args)).finally(close);
    });
  }
  /** @type {WeakMap<XMLHttpRequest, { method: string, url: unknown, close?: ReturnType<typeof closer> }>} */
  const opened = new WeakMap();
  wrap(XMLHttpRequest.prototype, 'open', (start, /** @type {XMLHttpRequest} */ self, args) => {
    const close = (/** @type {number | undefined} */ status) => opened.get(self)?.close?.(status);
    // Here, so that they run before the handlers that a page sets between `open` and `send`.
    if (!opened.has(self)) {
      self.addEventListener('readystatechange', () => self.readyState === XMLHttpRequest.DONE && self.status && close(self.status));
      self.addEventListener('error', () => close(leaving ? undefined : 0));
      for (const type of ['abort', 'timeout', 'load']) self.addEventListener(type, () => self.readyState === XMLHttpRequest.DONE && close(undefined));
    }
    close(undefined);
    opened.set(self, { method: args[0], url: args[1] });
    return Reflect.apply(start, self, args);
  });
  wrap(XMLHttpRequest.prototype, 'send', (send, /** @type {XMLHttpRequest} */ self, args) => {
    const asked = opened.get(self);
    if (asked && !asked.close && self.readyState === XMLHttpRequest.OPENED) asked.close = closer(open(asked.method, asked.url, args[0]));
    try {
      return Reflect.apply(send, self, args);
    } catch (error) {
      asked?.close?.();
      throw error;
    }
  });

  const effects = () => requests.begun + handlersAdded;
  const pageState = () => JSON.stringify([effects(), pageText(), Array.from(document.querySelectorAll('input, textarea'), (field) => /** @type {HTMLInputElement} */ (field).value)]);

  wrap(window, 'setInterval', (setTimer, _, [callback, ...rest]) => {
    const own = { action: cause().action, paced: true };
    return setTimer(typeof callback === 'function' ? (/** @type {unknown[]} */ ...args) => (enter(own), callback.apply(window, args)) : callback, ...rest);
  });
  wrap(window, 'setTimeout', (setTimer, _, [callback, delay, ...rest]) => {
    if (typeof callback !== 'function') return setTimer(callback, delay, ...rest);
    const ms = Number(delay) || 0;
    const own = { ...cause(), paced: cause().paced || ms > INSTANT_TIMER_MS };
    const key = ms > LONGEST_TIMER_MS ? '' : `${ms} ${callback}`;
    const round = (renewals.get(key) ?? 0) + 1;
    // Every `await sleep(ms)` has one key, so only a timer that no action set off is written off for good.
    const isOfTheAction = own.action === actions && actions > 0;
    if (round > TIMER_RENEWALS && ms > INSTANT_TIMER_MS) endlessTimers.add(key);
    if (!key || round > TIMER_RENEWALS || (endlessTimers.has(key) && !isOfTheAction)) return setTimer(() => (enter(own), callback.apply(window, rest)), delay);
    const id = setTimer(() => {
      timers.delete(id);
      renewals.set(key, round);
      if (settings.discovering && ms > INSTANT_TIMER_MS) stateAtFirstTimer ??= pageState();
      enter(own);
      try {
        callback.apply(window, rest);
      } finally {
        changedAt = now();
        wake();
      }
    }, delay);
    timers.set(id, ms);
    return id;
  });
  for (const clear of ['clearTimeout', 'clearInterval']) {
    wrap(window, clear, (clearTimer, _, [id]) => {
      timers.delete(id);
      return clearTimer(id);
    });
  }

  /** @param {Node} node */
  function awaitScript(node) {
    if (!(node instanceof HTMLScriptElement) || !node.src || !/^(|module|.*javascript)$/.test(node.type) || node.noModule) return;
    const close = closer(open('GET', node.src));
    for (const type of ['load', 'error']) node.addEventListener(type, () => close());
    // Markup set through innerHTML never loads its scripts, so this wait has an end of its own.
    later(close, OVERDUE_MS);
  }

  const observer = new MutationObserver((records) => {
    changedAt = now();
    const stamped = stamp();
    for (const { type, target, addedNodes } of records) {
      if (actions && type === 'characterData') rewritten.set(target, stamped);
      if (actions && type === 'characterData') addedAt.set(target, actions);
      for (const node of addedNodes) {
        if (actions) rewritten.set(node, stamped);
        if (actions) addedAt.set(node, actions);
        if (document.readyState !== 'loading') awaitScript(node);
      }
    }
    watchForToasts(records, stamped);
    wake();
  });
  /** @param {Node} root */
  function watch(root) {
    observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    hurryAnimationsIn(root);
  }
  watch(document);
  wrap(Element.prototype, 'attachShadow', (attach, self, args) => {
    /** @type {ShadowRoot} */
    const root = Reflect.apply(attach, self, args);
    shadowRoots.add(root);
    watch(root);
    return root;
  });

  for (const type of ['pointerdown', 'keydown', 'beforeinput', 'change', 'drop', 'hashchange', 'popstate']) {
    addEventListener(type, noteAction, true);
  }
  // An action inside a frame reaches the page around it only as a loss of focus.
  addEventListener('blur', (event) => event.target === window && noteAction(event));
  for (const type of ['click', 'input', 'submit', 'pointerover', 'DOMContentLoaded', 'load']) {
    addEventListener(type, (event) => {
      if (type === 'load' && event.target !== document) return;
      if (event.isTrusted) running = null;
      stir();
    }, true);
  }
  addEventListener('beforeunload', () => (leaving = true));
  addEventListener('pageshow', () => {
    leaving = false;
    stir();
  });
  if (settings.discovering) {
    // A page that is drawn before its handlers are attached changes in no other way that can be seen.
    wrap(EventTarget.prototype, 'addEventListener', (listen, self, args) => {
      if (/^(click|submit|input|change)$/.test(args[0])) handlersAdded++;
      return Reflect.apply(listen, self, args);
    });
  }

  function spinning() {
    const onScreen = new DOMRect(0, 0, innerWidth, innerHeight);
    const suspects = [document, ...shadowRoots].flatMap((root) => Array.from(root.querySelectorAll(root === document ? 'body, body *' : '*')).filter(isSpinner));
    // A view of the whole page costs more than all the rest of this, and most pages have no spinner to look at.
    const view = suspects.some((element) => element.checkVisibility()) && new View();
    return !!view && suspects.some((element) => view.shows(element) && overlaps(element.getBoundingClientRect(), onScreen));
  }

  const animating = () =>
    document.getAnimations().some(({ playState, effect }) =>
      playState === 'running' && effect instanceof KeyframeEffect && Number(effect.getComputedTiming().endTime) <= LONGEST_TIMER_MS && effect.target?.textContent?.trim());

  /** Why the page is not at rest to this degree, or null. @param {string} degree */
  function busy(degree) {
    const level = DEGREES.indexOf(degree);
    const idle = now() - stirredAt;
    if (leaving) return 'a navigation is under way';
    if (level >= 1 && document.readyState === 'loading') return 'the document is loading';
    if (level >= 1 && document.readyState !== 'complete' && now() < OVERDUE_MS) return 'the document is loading';
    const request = requests.awaited(level === 0 ? 'writes' : level === 3 ? 'all' : 'prompt');
    if (request) return `${request.key} has not ended`;
    const longest = level >= 2 && idle < OVERDUE_MS ? LONGEST_TIMER_MS : idle < RESTLESS_MS ? INSTANT_TIMER_MS : -1;
    if (framesDue || [...timers.values()].some((ms) => ms <= longest)) return AT_WORK;
    if (level < 2) return null;
    if (frameIsLate()) return AT_WORK;
    if (idle < STILL_MS || (now() - changedAt < STILL_MS && idle < RESTLESS_MS + LONGEST_TIMER_MS)) return CHANGING;
    if (idle < OVERDUE_MS && animating()) return CHANGING;
    return (level === 3 || (idle < OVERDUE_MS && !requests.holdsOne())) && spinning() ? 'the page says that it is loading' : null;
  }

  /** Resolves when something happens in the page, and after `ms` at the latest. @param {number} ms @returns {Promise<void>} */
  function change(ms) {
    return new Promise((resolve) => {
      const watcher = () => {
        watchers.delete(watcher);
        later(resolve, 2);
      };
      watchers.add(watcher);
      later(watcher, ms);
    });
  }

  /** Waits up to `ms` for rest, and gives the reason when there is none. @param {string} degree @param {number} ms */
  async function rest(degree, ms) {
    const deadline = now() + ms;
    let reason;
    while ((reason = busy(degree)) && now() < deadline) await change(reason.includes('loading') ? 50 : 15);
    return reason;
  }

  /** The stamps of an element's texts that came after the last action. @param {Element} element */
  function stampsIn(element) {
    const texts = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
    const found = [];
    while (texts.nextNode()) if (texts.currentNode.nodeValue?.trim()) found.push([...outwards(texts.currentNode)].map((node) => rewritten.get(node)).find((one) => one !== undefined));
    return found.filter((one) => one !== undefined);
  }

  return {
    busy,
    change,
    rest,
    requests,
    now,
    /** @param {number} ms @returns {Promise<void>} */
    pause: (ms) => new Promise((resolve) => later(resolve, ms)),
    /** Whether the page's short timers run out, or it is left, with no more requests begun than `before`. @param {number} before */
    async staysQuiet(before) {
      const deadline = now() + 2 * LONGEST_TIMER_MS;
      const isPending = () => !leaving && (framesDue > 0 || timers.size > 0);
      while (requests.begun === before && isPending() && now() < deadline) await change(15);
      return requests.begun === before;
    },
    // The page hears of QAgent's scrolling with the next frame. What it does then is an answer, and no background work.
    async scrolled() {
      startAfresh();
      while (frameIsLate()) await change(15);
    },
    /** For what QAgent does to the page with no event to tell of it. */
    act: () => noteAction(new Event('act')),
    // A navigation that ended as a download or an empty reply leaves this document in place.
    stay: () => void (leaving = false),
    // Counts the requests, and while discovering the handlers, that the page has added.
    started: effects,
    awaitsATimer: () => timers.size > 0 && now() - stirredAt < OVERDUE_MS,
    actions: () => actions,
    isTyping: () => typingIn !== null,
    /** Whether its text was put there after the last action, though the same words may have been there before. @param {Element} element */
    rewrote: (element) => stampsIn(element).length > 0,
    /** How many actions there had been when it was put into the page. @param {Node} node */
    cameAt: (node) => Math.max(0, ...Array.from(outwards(node), (one) => addedAt.get(one) ?? 0)),
    /** Whether no answer of the server's can have overtaken it. @param {Element} element */
    cameLast: (element) => requests.begun === begunAtAction || stampsIn(element).includes(requests.begun),
    acted: () => textBefore !== null,
    /** @param {string} text */
    wasShown: (text) => textBefore !== null && (foldedBefore ??= folded(textBefore).replaceAll(' ', '')).includes(folded(text).replaceAll(' ', '')),
    timersMattered: () => stateAtFirstTimer !== null && stateAtFirstTimer !== pageState(),
  };
})();

// @ts-check
// What the flow has changed of the world around the page: its mocks, its clock, and a clipboard of its own.

/** @typedef {{ method: string, pattern: string, held: boolean }} MockedRoute */

/** Newest first. @type {MockedRoute[]} */
let mockedRoutes = [];

/** @param {string} method @param {URL} url */
const mockFor = (method, url) => mockedRoutes.find((mock) => [method.toUpperCase(), ''].includes(mock.method) && new RegExp(mock.pattern).test(url.href));

/** @param {{ mocks: MockedRoute[], skew: number }} overrides */
function override({ mocks, skew }) {
  mockedRoutes = mocks;
  clock.setSkew(skew);
}

const skewFor = clock.skewFor;

/** @param {number} ms */
async function advanceClock(ms) {
  activity.act();
  await clock.advance(ms);
}

// The system's clipboard is shared by every flow that runs, and still holds what the last one copied.
let clipboardText = '';
const tellOutside = console.debug.bind(console);

/** @param {string} text */
function noteCopied(text) {
  clipboardText = text;
  tellOutside(CLIPBOARD_MARK + text);
}

/** @type {DataTransfer | null} */
let beingCopied = null;
for (const type of ['copy', 'cut']) {
  addEventListener(type, (event) => {
    beingCopied = /** @type {ClipboardEvent} */ (event).clipboardData;
    const field = focused();
    const isInput = (field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement) && field.selectionStart !== null;
    const text = isInput ? field.value.slice(field.selectionStart ?? 0, field.selectionEnd ?? 0) : String(getSelection());
    if (event.isTrusted && text && !field?.matches('[type=password]')) noteCopied(text);
  }, true);
}
DataTransfer.prototype.setData = new Proxy(DataTransfer.prototype.setData, {
  apply(setData, self, args) {
    if (self === beingCopied && /^text(\/plain)?$/i.test(args[0])) noteCopied(String(args[1]));
    return Reflect.apply(setData, self, args);
  },
});

if (window.Clipboard) {
  const { writeText, write } = Clipboard.prototype;
  // The system's is written too where the browser allows it, for the keys that paste.
  Clipboard.prototype.writeText = async function (text) {
    noteCopied(String(text));
    await writeText.call(this, text).catch(() => {});
  };
  Clipboard.prototype.write = async function (items) {
    const plain = Array.from(items).find(({ types }) => types.includes('text/plain'));
    noteCopied(plain ? await (await plain.getType('text/plain')).text() : '');
    await write.call(this, items).catch(() => {});
  };
  Clipboard.prototype.readText = async () => clipboardText;
}

// Keeps the page on the allowed hosts: a link or a form that leads elsewhere is stopped before its request is sent.

const isAllowed = (url) => !/^https?:$/.test(url.protocol) || new RegExp(settings.hosts, 'i').test(url.host);
let refusedHost = null;

function refuses(address) {
  const destination = URL.canParse(address, document.baseURI) ? new URL(address, document.baseURI) : location;
  if (isAllowed(destination)) return false;
  refusedHost = destination.host;
  return true;
}

function refusesForm(form, submitter) {
  const setting = (name) => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name) ?? '';
  return /^(|_self|_top|_parent)$/.test(setting('target')) && setting('method') !== 'dialog' && refuses(setting('action'));
}

if (window === top) {
  window.navigation?.addEventListener('navigate', (event) => {
    if (event.cancelable && refuses(event.destination.url)) event.preventDefault();
  });
  // A form is stopped sooner, because Playwright waits for its navigation even after that has been cancelled.
  const stopForm = (event) => !event.defaultPrevented && refusesForm(event.target, event.submitter) && event.preventDefault();
  // Added anew at each submit, so that it runs after the page's own handlers, which may send the form themselves.
  const goLast = () => {
    removeEventListener('submit', stopForm);
    addEventListener('submit', stopForm);
  };
  addEventListener('submit', goLast, true);
  HTMLFormElement.prototype.submit = new Proxy(HTMLFormElement.prototype.submit, {
    apply: (submit, form) => (refusesForm(form) ? undefined : submit.call(form)),
  });
}

// The host that the flow tried to reach, or was redirected to, against `allowed_hosts`.
function offLimits() {
  const host = refusedHost ?? (window === top && !isAllowed(location) ? location.host : null);
  refusedHost = null;
  return host;
}

// What the page listens for, which tells whether a control is ready and how a field must be typed into.

const POINTER_EVENTS = /^(click|(pointer|mouse)(down|up)|touch(start|end))$/;
const KEY_EVENTS = /^key(down|press|up)$/;
const listeners = new WeakMap();

EventTarget.prototype.addEventListener = new Proxy(EventTarget.prototype.addEventListener, {
  apply(listen, target, args) {
    const [type, handler] = args;
    if (target instanceof Node && (POINTER_EVENTS.test(type) || (settings.discovering && KEY_EVENTS.test(type)))) {
      if (!listeners.has(target)) listeners.set(target, []);
      listeners.get(target).push([type, handler]);
    }
    return Reflect.apply(listen, target, args);
  },
});

function handlersOf(node, types) {
  const set = ['click', 'mousedown', 'pointerdown', 'keydown', 'keypress', 'keyup'].map((type) => [type, node[`on${type}`]]);
  return [...set, ...(listeners.get(node) ?? [])].filter(([type, handler]) => handler && types.test(type)).map(([, handler]) => handler);
}

function* outwards(node) {
  for (; node; node = node.assignedSlot ?? node.parentNode ?? node.host) yield node;
}

// A button that does nothing by itself, and that nothing listens to.
function isUnwired(element) {
  if (!element.matches('button, [role=button]') || element.matches('a[href], label, summary, input, [popovertarget], [commandfor]')) return false;
  if (element.form && element.type !== 'button') return false;
  return ![...outwards(element)].some((node) => handlersOf(node, POINTER_EVENTS).length || node.matches?.('a[href], label'));
}

async function wired(element, ms) {
  const deadline = performance.now() + ms;
  while (isUnwired(element) && element.isConnected && performance.now() < deadline) await activity.change(25);
  return !isUnwired(element) || !element.isConnected;
}

// 'all' for a field that may need a real press of every key, and 'last' where one press is enough to be noticed.
function keysNeeded(field) {
  if (!field.matches('textarea, input') || !/^(textarea|text|search|email|url|tel|password)$/.test(field.type)) return null;
  const keyStarting = (node, prefix) => Object.keys(node).find((key) => key.startsWith(prefix));
  // React listens for everything at its root, and keeps what a field itself handles in the field's props.
  const props = field[keyStarting(field, '__reactProps')] ?? {};
  const own = [...handlersOf(field, KEY_EVENTS), props.onKeyDown, props.onKeyPress, props.onKeyUp].filter(Boolean).map(String);
  const waitsForEnter = (source) => /enter|escape|\b(13|27)\b/i.test(source) && !/backspace|key\.length/i.test(source);
  if (!own.every(waitsForEnter)) return 'all';
  const around = [...outwards(field)].filter((node) => !keyStarting(node, '_reactListening'));
  return own.length || around.some((node) => handlersOf(node, /^key(press|up)$/).length) ? 'last' : null;
}

// @ts-check
// Looks through lists and grids that draw only the rows and columns in view, or that load more at their end.

/** The boxes that scroll a collection down and across. @typedef {{ down?: Element, across?: Element }} Panes */

const PAGE_SCROLLED = 0.9;

/** Some lists hide their overflow, and scroll it themselves. @param {View} view */
function scrollers(view) {
  const scrolls = (/** @type {Element} */ box) => box.scrollHeight > box.clientHeight + 20;
  const inner = view.find(view.root, (one) => {
    const { overflowY } = view.entry(one).style;
    if (overflowY === 'visible' || one === view.root || one.matches('select, textarea') || !scrolls(one)) return false;
    return /auto|scroll/.test(overflowY) || (one.clientHeight > 60 && isVirtual(view, one));
  });
  return [...inner.reverse(), ...[document.scrollingElement ?? []].flat().filter(scrolls)];
}

/** @param {View} view @param {Element} box */
const contentOf = (view, box) => (box === document.scrollingElement ? view.root : box);

/** Most of its height is room that is kept for rows which are not there. @param {View} view @param {Element} box */
function isVirtual(view, box) {
  if (box.scrollHeight < 3 * box.clientHeight || !view.entries.has(contentOf(view, box))) return false;
  const { place, after } = view.entry(contentOf(view, box));
  const isDrawn = (/** @type {Element} */ one) => one.matches('img, video, canvas, iframe, svg, textarea') || (!one.firstElementChild && one.textContent?.trim()) || view.runsIn(one)[0]?.parent === one;
  const drawn = view.elements.slice(place, after).filter(isDrawn).map((one) => one.getBoundingClientRect()).sort((a, b) => a.top - b.top);
  const top = (box === document.scrollingElement ? 0 : box.getBoundingClientRect().top) - box.scrollTop;
  let [reached, empty] = [top, 0];
  for (const rect of [...drawn, { top: top + box.scrollHeight, bottom: 0 }]) {
    if (rect.top - reached > box.clientHeight) empty += rect.top - reached;
    reached = Math.max(reached, rect.bottom);
  }
  return drawn.length >= 5 && empty > box.scrollHeight / 2;
}

/** Null for a collection that is all there. @param {View} view @param {Collection} list @returns {Panes | null} */
function panesOf(view, { records, kind }) {
  const parts = records.flatMap((record) => record.parts);
  if (!parts.length) return null;
  const holders = [...new Set(records[0].parts.flatMap((part) => around(parentOf(part), 8)))].filter((one) => one !== view.root && view.entries.has(one));
  const tall = holders.find((one) => view.entry(one).style.overflowY !== 'visible' && one.clientHeight > 40 && one.scrollHeight > one.clientHeight + 20);
  const wide = kind === 'table' && holders.find((one) => view.entry(one).style.overflowX !== 'visible' && one.scrollWidth > one.clientWidth + 20);
  /** @type {Panes} */
  const panes = {};
  const rowHeight = heightOf(boxOf(parts[0]));
  const drawnIn = (/** @type {Element} */ box) => union([...view.runsIn(box).map((run) => run.box), ...view.find(box, (one) => !one.firstElementChild && (one.textContent || one.matches('img, input, path, canvas'))).map(boxOf)]);
  if (tall && tall.scrollHeight - heightOf(union([drawnIn(tall), ...parts.map(boxOf)])) > Math.max(3 * rowHeight, 120)) panes.down = tall;
  if (!tall && document.scrollingElement && records.length >= 5 && isVirtual(view, document.scrollingElement)) panes.down = document.scrollingElement;
  const cells = records[0].parts.flatMap((part) => (wide && holds(wide, part) ? cellsIn(view, part) : []));
  if (wide && cells.length && wide.scrollWidth - cells.reduce((sum, cell) => sum + widthOf(boxOf(cell)), 0) > 60 && !(parts[0] instanceof HTMLTableRowElement)) panes.across = wide;
  return panes.down || panes.across ? panes : null;
}

/** All that draws only a part of itself within these elements. @param {View} view @param {Element[]} roots @returns {Panes[]} */
function virtualPanes(view, roots) {
  const within = (/** @type {Element} */ one) => roots.some((root) => holds(root, one));
  if (!view.elements.some((one) => view.entry(one).style.overflow !== 'visible') && !document.scrollingElement) return [];
  const ofLists = view.once(collectionsOf).filter(({ container }) => within(container)).flatMap((list) => panesOf(view, list) ?? []);
  const others = scrollers(view).filter((box) => within(contentOf(view, box)) && !ofLists.some(({ down }) => down === box) && isVirtual(view, box));
  return [...ofLists, ...others.map((down) => ({ down }))];
}

/** @param {Element} box @param {ScrollToOptions} place @param {string} degree */
async function scrollBox(box, place, degree) {
  box.scrollTo({ ...place, behavior: 'instant' });
  await activity.scrolled();
  await activity.rest(degree, 2 * OVERDUE_MS);
}

/**
 * Scrolls from end to end until `look` finds something, and stays there.
 * @template T @param {Panes} panes @param {(view: View) => T} look @param {number} end
 */
async function scrollThrough({ down, across }, look, end = Infinity) {
  const lookAcross = async () => {
    if (!across) return look(new View());
    for (let left = 0; across.isConnected; left = across.scrollLeft + PAGE_SCROLLED * across.clientWidth) {
      const from = across.scrollLeft;
      await scrollBox(across, { left }, 'settled');
      const found = look(new View());
      if (found || across.scrollLeft + across.clientWidth >= across.scrollWidth - 2 || (left && across.scrollLeft === from)) return found;
    }
    return null;
  };
  if (!down) return lookAcross();
  const atEnd = () => down.scrollTop + down.clientHeight >= Math.min(end, down.scrollHeight) - 2;
  let before = null;
  for (let top = 0; down.isConnected; top = down.scrollTop + PAGE_SCROLLED * down.clientHeight) {
    const from = down.scrollTop;
    await scrollBox(down, { top }, 'ready');
    // Rows that are drawn or loaded late would otherwise be scrolled past.
    if (down.textContent === before || atEnd()) await scrollBox(down, {}, atEnd() ? 'certain' : 'settled');
    const found = await lookAcross();
    if (found || atEnd() || (top && down.scrollTop === from)) return found;
    before = down.textContent;
  }
  return null;
}

/** The same, and puts all back as it was. @template T @param {Panes} panes @param {(view: View) => T} look */
async function lookThrough(panes, look) {
  const { down, across } = panes;
  const [top, left] = [down?.scrollTop, across?.scrollLeft];
  const found = await scrollThrough(panes, look, down?.scrollHeight);
  if (across) await scrollBox(across, { left }, 'settled');
  if (down) await scrollBox(down, { top }, 'settled');
  return found;
}

/** @type {{ key: string, outcome: Promise<{ value: any }>, page?: string } | null} */
let search = null;

/**
 * A search outlasts one look at a check, so each look waits a little for the one that is under way, and gives null if
 * that has not ended. Its result stands for as long as the page stays the same.
 * @template T @param {string} key @param {() => Promise<T>} run @returns {Promise<{ value: T } | null>}
 */
async function searched(key, run) {
  const page = () => document.body?.textContent ?? '';
  if (search?.key !== key || (search.page !== undefined && search.page !== page())) search = { key, outcome: run().then((value) => ({ value })) };
  const current = search;
  const outcome = await Promise.race([current.outcome, activity.pause(300).then(() => null)]);
  if (outcome) current.page ??= page();
  return outcome;
}

/** @type {WeakSet<Element>} */
const scrolledTo = new WeakSet();

/** Brings into view a text that may fade in once it is there. @param {View} view @param {string[]} texts */
async function revealed(view, texts) {
  const place = view.fading.find((one) =>
    !scrolledTo.has(one) && texts.some((text) => hasWords(one.textContent ?? '', text)) && !overlaps(boxOf(one), viewport()) &&
    !closest(one, (outer) => getComputedStyle(outer).position === 'fixed'));
  if (!place) return false;
  scrolledTo.add(place);
  place.scrollIntoView({ block: 'center', behavior: 'instant' });
  await activity.scrolled();
  await activity.rest('settled', OVERDUE_MS);
  return true;
}

// @ts-check
// Works a control as a person would, from its roles, geometry and behaviour, and reads back what it then holds.
//
// Real input can come only from outside the page. So each task yields commands, which QAgent and the specs carry out alike.

/** @typedef {{ do: 'click' | 'fill' | 'press' | 'type' | 'insert' | 'select' | 'files' | 'chooser', on?: Element, text?: string, times?: number, places?: number[] }} Command */
/** The app did not do it, or with `unable`, the control is of no kind that QAgent can work. @typedef {{ expected?: string, seen?: string, unable?: string }} Ending */
/** @typedef {AsyncGenerator<Command, Ending | void>} Task */

const MOST_PRESSES = 1000;

/** @type {Element | null} */
let pointed = null;
/** @type {Task | null} */
let task = null;
let patience = 0;

const settle = () => activity.rest('settled', OVERDUE_MS);

/** Waits for something to turn up. The clock stands while the page is at work. @template T @param {(view: View) => T} look */
async function until(look, ms = patience) {
  const began = performance.now();
  for (let deadline = began + ms; ; await activity.change(50)) {
    const found = look(new View());
    if (activity.busy('settled') && performance.now() - began < 2 * OVERDUE_MS) deadline = performance.now() + ms;
    if (found || performance.now() > deadline) return found;
  }
}

/** What takes the click that a person aims at an element: its label, the box drawn for it, or its own card's link. @param {View} view @param {Element} element */
function standIn(view, element) {
  const label = view.labels.get(element)?.find((one) => view.shows(one));
  const entry = view.entries.get(element);
  const drawn = entry && entry.style.visibility === 'visible' && overlaps(boxOf(element), entry.clip) ? element : ((isTick(element) && label) || fieldBox(view, element));
  drawn.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const box = boxOf(drawn);
  const top = /** @type {Document} */ (drawn.getRootNode()).elementFromPoint((box.left + box.right) / 2, (box.top + box.bottom) / 2);
  if (!top || holds(drawn, top)) return drawn;
  if (isTick(element)) return label ?? (around(element, 3).some((one) => one !== view.root && holds(one, top)) ? top : drawn);
  if (isField(element)) return holds(fieldBox(view, element), top) ? fieldBox(view, element) : drawn;
  // A caption that lets the pointer through belongs to the shape behind it.
  const isCaption = entry?.style.pointerEvents === 'none' && !CONTROL_ROLES.has(roleOf(element));
  if (isCaption && encloses(boxOf(top), box) && around(element, 4).some((one) => one !== view.root && holds(one, top))) return top;
  const link = closest(top, (one) => ['link', 'button'].includes(roleOf(one)));
  const card = link instanceof HTMLElement && closest(parentOf(link), (one) => getComputedStyle(one).position !== 'static');
  return card && card !== view.root && holds(card, element) && heightOf(boxOf(card)) < innerHeight && !CONTROL_ROLES.has(roleOf(element)) ? link : drawn;
}

/** Whether a field holds a typed text, as the field formats it. @param {string} held @param {string} typed */
function isFormOf(held, typed) {
  const core = (/** @type {string} */ text) => folded(text).normalize('NFD').replace(/[^\p{L}\p{N}]/gu, '');
  const [ours, theirs] = [core(typed), core(held)];
  if (ours === theirs) return true;
  const number = (/** @type {string} */ text) => amountOf(text.replace(/^[^\d-]+|\D+$/g, ''))?.number;
  if (amountOf(typed) && number(held) === number(typed)) return true;
  // A mask may put a country's code in front, or take no letters or no digits.
  const coded = /^\d+$/.test(ours) && /^\+/.test(held) && theirs.endsWith(ours) && theirs.length - ours.length <= 3;
  return coded || (!!theirs && [/\p{L}/gu, /\p{N}/gu].some((kind) => ours.replace(kind, '') === theirs));
}

/** @param {Element} field @param {string} text */
function holdsTyped(field, text) {
  if (field instanceof HTMLLabelElement) field = field.control ?? field;
  if (!field.isConnected) return true;
  if (!(field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement)) return isFormOf(valueOf(new View(), field), text);
  if (isFormOf(field.value, text) || isFormOf(field.value, text.slice(0, field.maxLength < 0 ? Infinity : field.maxLength))) return true;
  // A tag input turns what was typed into tags, and the first of a row of boxes hands a code on to the others.
  const view = new View();
  const box = fieldBox(view, field);
  const spread = Array.from(box.parentElement?.parentElement?.querySelectorAll('input') ?? [], (one) => one.value).join('');
  return isFormOf(spread, text) || (box !== field && text.split(/[,;\s]+/).every((word) => !word || hasWords(`${view.text(box)} ${field.value}`, word)));
}

/** @param {Element} field @param {string} text @returns {Ending} */
const notTaken = (field, text) =>
  field.matches('[type=password]') ? { expected: 'the field to hold what was typed', seen: 'it holds something else' }
  : { expected: `the field to hold ${quoted(text)}`, seen: `it holds ${quoted(valueOf(new View(), field))}` };

/** @param {Element} slider @param {string} text @returns {Task} */
async function* slide(slider, text) {
  const wanted = amountOf(text.replace(/\D+$/, ''))?.number;
  const now = () => Number(slider instanceof HTMLInputElement ? slider.value : slider.ariaValueNow);
  if (wanted === undefined) return { unable: `a slider takes a number, and not ${quoted(text)}` };
  /** @type {HTMLElement} */ (slider).focus();
  for (let round = 0, step = 0; round < 6 && Math.abs(now() - wanted) > 1e-9; round++) {
    const from = now();
    const times = step ? Math.round(Math.abs(wanted - from) / step) : 1;
    if (times > MOST_PRESSES && slider instanceof HTMLInputElement) {
      yield { do: 'fill', on: slider, text: String(wanted) };
      break;
    }
    if (!times || times > MOST_PRESSES) break;
    yield { do: 'press', text: wanted > from ? 'ArrowUp' : 'ArrowDown', times };
    await until(() => now() !== from, 200);
    step ||= Math.abs(now() - from);
  }
  return Math.abs(now() - wanted) > 1e-9 ? notTaken(slider, text) : undefined;
}

/** Each part of a date tells what it is by the largest number that it takes. @param {Element} field @param {Element[]} parts @param {string} text @returns {Task} */
async function* typeInParts(field, parts, text) {
  const [, year, month, day, time = ''] = /^(\d{4})-(\d\d)-(\d\d)(?:[T ](.*))?$/.exec(text) ?? [];
  const rest = (year ? time : text).split(/[^\p{L}\p{N}]+/u).filter(Boolean);
  const taken = new Set();
  const values = parts.map((part) => {
    const most = Number(part.ariaValueMax);
    const unit = !year ? '' : most >= 999 ? 'year' : most >= 28 && most <= 31 ? 'day' : most === 12 ? 'month' : '';
    return unit && !taken.has(unit) && taken.add(unit) ? { year, month, day }[unit] : rest.shift();
  });
  if (rest.length || values.includes(undefined)) return { unable: `the field has ${parts.length} parts, and ${quoted(text)} does not fit them` };
  for (const [at, part] of parts.entries()) {
    yield { do: 'click', on: at ? part : standIn(new View(), field) };
    if (!at) yield { do: 'click', on: part };
    yield { do: 'type', text: values[at] };
  }
  const holdsAll = () => parts.every((part, at) => Number(part.ariaValueNow) === Number(values[at]) || isFormOf(part.textContent ?? '', values[at] ?? ''));
  return (await until(holdsAll, 300)) ? undefined : notTaken(field, text);
}

/** An editor closes brackets and indents as one types, so the text is pasted. @param {Element} field @param {string} text @returns {Task} */
async function* replaceCode(field, text) {
  const holdsCode = (/** @type {View} */ view) => {
    const [shown, wanted] = [valueOf(view, field), text].map((code) => code.replace(/\s/g, ''));
    // It draws only the lines in view.
    return shown === wanted || (shown.length > 200 && wanted.includes(shown));
  };
  for (const way of ['paste', 'insert']) {
    yield { do: 'click', on: fieldBox(new View(), field) };
    /** @type {HTMLElement} */ (field).focus();
    yield { do: 'press', text: 'ControlOrMeta+a' };
    yield { do: 'press', text: 'Backspace' };
    const clipboardData = new DataTransfer();
    clipboardData.setData('text/plain', text);
    if (way === 'paste') focused()?.dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true }));
    else yield { do: 'insert', text };
    if (await until(holdsCode, 300)) return;
  }
  return notTaken(field, text);
}

/** A field that asks for "DD/MM/YYYY" gets a date in that form. @param {Element} field @param {string} text */
function inItsForm(field, text) {
  const [, year, month, day] = /^(\d{4})-(\d\d)-(\d\d)$/.exec(text) ?? [];
  const form = field.getAttribute('placeholder') ?? '';
  return year && !field.matches('[type=date]') && /^(dd|mm|yyyy)\W(dd|mm)\W(dd|mm|yyyy)$/i.test(form) ? form.replace(/yyyy/i, year).replace(/mm/i, month).replace(/dd/i, day) : text;
}

/** @param {Element} field @param {string} text @returns {Task} */
async function* fill(field, text) {
  if (field instanceof HTMLLabelElement) field = field.control ?? field;
  if (roleOf(field) === 'slider') return yield* slide(field, text);
  if (partsOf(field).length) return yield* typeInParts(field, partsOf(field), text);
  if (isEditorInput(new View(), field)) return yield* replaceCode(field, text);
  if (!takesText(field) || (roleOf(field) === 'combobox' && field.matches('[readonly]'))) return yield* choose(field, text);
  text = inItsForm(field, text);
  // The field has the focus by now, so what a handler puts there on getting it is replaced too.
  /** @type {HTMLElement} */ (field).focus();
  await settle();
  yield { do: 'fill', on: field, text };
  if (await until(() => holdsTyped(field, text), 100)) return;
  yield { do: 'press', text: 'ControlOrMeta+a' };
  yield { do: 'press', text: 'Backspace' };
  yield { do: text.includes('\n') ? 'insert' : 'type', text };
  return (await until(() => holdsTyped(field, text), 300)) ? undefined : notTaken(field, text);
}

/** @param {HTMLSelectElement} list @param {string} option @returns {Task} */
async function* chooseNative(list, option) {
  /** @type {((one: HTMLOptionElement) => boolean)[]} */
  const ways = [(one) => one.label === option, (one) => bare(one.label) === bare(option), (one) => one.value === option];
  const found = await until(() => ways.map((way) => Array.from(list.options).find(way)).find(Boolean));
  if (!found) return { expected: `to select ${quoted(option)}`, seen: 'it lacks the option' };
  /** @type {boolean | undefined} */
  let taken;
  // A list that is a menu acts on the choice and goes back to its first option, so this reads it before the page does.
  addEventListener('input', () => (taken = found.selected), { capture: true, once: true });
  yield { do: 'select', on: list, places: [found.index] };
  return (taken ?? found.selected) ? undefined : notTaken(list, option);
}

/** Where a field's options are drawn. @param {View} view @param {Element} field @param {Set<Element> | null} before what was shown before it opened */
function popupsOf(view, field, before) {
  if (['listbox', 'radiogroup'].includes(roleOf(field))) return [field];
  const box = boxOf(fieldBox(view, field));
  const touches = (/** @type {Box} */ other) => sharedWidth(box, other) > 0 && sharedHeight(box, other) > -24 && !encloses(box, other) && heightOf(other) < innerHeight;
  const stated = [...referredTo(field, 'aria-controls'), ...referredTo(field, 'aria-owns')];
  const beside = view.positioned.filter((one) => !holds(one, field) && (!before || !before.has(one)) && touches(boxOf(one)));
  const fresh = before ? view.elements.filter((one) => !before.has(one) && !holds(one, field)) : view.children(field).slice(1);
  return outermost([...stated, ...beside, ...fresh].filter((one) => view.hasText(one)));
}

/** @param {View} view @param {Element[]} popups @param {string} option @param {boolean} partly */
function optionIn(view, popups, option, partly = false) {
  const isOption = (/** @type {Element} */ one) => /^(option|treeitem|menuitem|radio)/.test(roleOf(one));
  const among = (/** @type {(one: Element) => unknown} */ test) => innermost(popups.flatMap((popup) => view.find(popup, test)));
  const named = among((one) => view.runsIn(one).length < 8 && bare(isTick(one) ? labelOf(view, one) : view.text(one)) === bare(option));
  const found = named.length ? named : among((one) => [one.getAttribute('data-value'), isOption(one) && one.getAttribute('value')].includes(option));
  const near = partly && !found.length ? among((one) => isOption(one) && hasWords(view.text(one), option)) : [];
  return found.find((one) => closest(one, isOption)) ?? found.at(-1) ?? (near.length === 1 ? near[0] : null);
}

/** @param {Element} field @param {string} option @returns {Task} */
async function* choose(field, option) {
  if (field instanceof HTMLLabelElement) field = field.control ?? field;
  if (field instanceof HTMLSelectElement) return yield* chooseNative(field, option);
  const first = new View();
  const box = fieldBox(first, field);
  const isOpen = aria(field, 'expanded') || ['listbox', 'radiogroup'].includes(roleOf(field));
  const before = isOpen ? null : new Set(first.elements.filter((one) => first.hasText(one)));
  if (!isOpen) yield { do: 'click', on: standIn(first, field) };
  await settle();
  const popups = (/** @type {View} */ view) => popupsOf(view, field, before);
  const look = (/** @type {View} */ view) => optionIn(view, popups(view), option);
  const searchBox = [focused(), field].find((one) => one instanceof HTMLInputElement && takesText(one) && !one.readOnly);
  let found = await until(look, searchBox ? 0 : Math.min(patience, 300));
  if (!found && searchBox) {
    yield { do: 'fill', on: searchBox, text: option.slice(0, -1) };
    yield { do: 'type', text: option.slice(-1) };
    found = await until(look, 600);
    const view = new View();
    // A tag input offers nothing, or offers to make a tag of what was typed.
    if (!found && (!popups(view).length || popups(view).some((popup) => view.runsIn(popup).length < 4 && hasWords(view.text(popup), option))) && !optionIn(view, popups(view), option, true) && box !== field) {
      yield { do: 'press', text: 'Enter' };
      return (await until((now) => hasWords(now.text(box), option), 300)) ? undefined : notTaken(field, option);
    }
  }
  for (let depth = 0; !found && depth < 30; depth++) {
    const view = new View();
    const [down] = scrollers(view).filter((one) => popups(view).some((popup) => holds(popup, one)));
    found = down ? await scrollThrough({ down }, look) : look(view);
    const [closed] = found ? [] : popups(view).flatMap((popup) => view.find(popup, (one) => roleOf(one) === 'treeitem' && aria(one, 'expanded') === false));
    const [arrow] = closed ? view.find(closed, (one) => one !== closed && !view.hasText(one) && !isTickLike(one) && getComputedStyle(one).cursor === 'pointer' && boxOf(one).right > boxOf(one).left + 6) : [];
    if (!arrow) break;
    yield { do: 'click', on: arrow };
    await settle();
  }
  found ??= await until((view) => optionIn(view, popups(view), option, true));
  if (!found && !popups(new View()).length && !searchBox) return { unable: 'no options came up when the field was clicked' };
  if (!found) return { expected: `to select ${quoted(option)}`, seen: 'it lacks the option' };
  const label = tidy(new View().text(found)).split('\n')[0] || option;
  const item = closest(found, (one) => one.matches('[aria-selected], [aria-checked], input')) ?? found;
  const isChosen = () => !!(isTick(item) ? item.checked : (aria(item, 'selected') ?? aria(item, 'checked')));
  if (!(isChosen() && item.closest('[aria-multiselectable=true]'))) yield { do: 'click', on: standIn(new View(), found) };
  await settle();
  const wasChosen = item.isConnected && isChosen();
  // One that takes several options stays open, over whatever comes next.
  if (field.isConnected && aria(field, 'expanded') && popupsOf(new View(), field, null).length) yield { do: 'press', text: 'Escape' };
  if (roleOf(field) !== 'combobox' || wasChosen) return;
  const shows = (/** @type {View} */ view) => {
    const held = `${valueOf(view, field)}\n${view.text(parentOf(fieldBox(view, field)))}`;
    // It may show the option in a shorter form, or act on it and hold nothing.
    return !view.shows(field) || !valueOf(view, field) || hasWords(held, label) || hasWords(label, valueOf(view, field));
  };
  return (await until(shows)) ? undefined : notTaken(field, option);
}

/** @param {Element} control @returns {Task} */
async function* upload(control) {
  const input = control instanceof HTMLLabelElement ? control.control : control;
  const [own, ...others] = input?.matches('input[type=file]') ? [input] : Array.from(control.querySelectorAll('input[type=file]'));
  if (own && !others.length) return yield { do: 'files', on: own };
  if (!['button', 'link'].includes(roleOf(control))) {
    const carrier = document.documentElement.appendChild(Object.assign(document.createElement('input'), { type: 'file', hidden: true }));
    for (const type of ['input', 'change']) carrier.addEventListener(type, (event) => event.stopPropagation());
    yield { do: 'files', on: carrier };
    const dataTransfer = new DataTransfer();
    for (const file of Array.from(carrier.files ?? [])) dataTransfer.items.add(file);
    carrier.remove();
    // A place that takes files says so by cancelling the event.
    const refuses = (/** @type {string} */ type) => control.dispatchEvent(new DragEvent(type, { dataTransfer, bubbles: true, cancelable: true, composed: true }));
    refuses('dragenter');
    if (!refuses('dragover')) return void refuses('drop');
    refuses('dragleave');
  }
  yield { do: 'chooser', on: control };
}

/** @param {Element} element @param {string} times @returns {Task} */
async function* clickThrough(element, times) {
  yield { do: 'click', times: Number(times), on: standIn(new View(), element) };
}

/** @param {Element} element @param {string} state @returns {Task} */
async function* setChecked(element, state) {
  const view = new View();
  const now = STATES.checked(element, view);
  if (now === undefined) return { unable: 'it is no tick box, radio button or switch' };
  if (now !== (state === 'checked')) yield { do: 'click', on: standIn(view, element.localName === 'label' ? element : tickOf(element, view)) };
}

/** @type {Record<string, (element: Element, text: string) => Task>} */
const TASKS = { fill, choose, upload, clickThrough, setChecked };

/** Begins a task when it is given one, and gives the next command or the task's ending. @param {[Element, keyof typeof TASKS, string, number]} [given] */
async function operate(given) {
  if (given) [task, patience] = [TASKS[given[1]](given[0], given[2]), given[3]];
  const { value, done } = (await task?.next()) ?? { done: true };
  if (done) return value ?? {};
  const { on = null, ...command } = /** @type {Command} */ (value);
  pointed = on;
  return command;
}

/** @param {Element} element */
const needsStandIn = (element) => standIn(new View(), element) !== element;

// @ts-check
// Tasks of `controls.js` that go by the caret, the focus and the scroll position.

/** @param {Element} field @returns {HTMLElement} */
const controlOf = (field) => /** @type {HTMLElement} */ (field instanceof HTMLLabelElement ? (field.control ?? field) : field);

/** Whether the text arrived, in a field that has a value to read. @param {Element | null} field @param {string} text */
const tookIn = (field, text) => !field || !takesText(field) || !field.isConnected || holdsTyped(field, text) || folded(valueOf(new View(), field)).includes(folded(text));

/** @param {Element} element @returns {Task} */
async function* takeFocus(element) {
  const control = controlOf(element);
  activity.act();
  control.focus();
  const now = focused();
  // The page may hand the focus on, as a date field does to its calendar.
  if (!now || now === document.body || (!holds(control, now) && control.tabIndex < 0) || control.matches(':disabled')) return { expected: 'it to take the focus', seen: 'it does not' };
  yield* [];
}

/** @param {Element} element @param {string} text @returns {Task} */
async function* append(element, text) {
  const field = controlOf(element);
  const before = valueOf(new View(), field);
  const exact = field instanceof HTMLInputElement || field instanceof HTMLTextAreaElement ? field.value : null;
  field.focus();
  // Only a key reaches the end of a field for numbers or addresses.
  yield { do: 'press', text: 'ControlOrMeta+a' };
  yield { do: 'press', text: 'ArrowRight' };
  yield { do: text.includes('\n') ? 'insert' : 'type', text };
  const whole = (exact ?? before) + text;
  return (await until(() => holdsTyped(field, whole), 300)) ? undefined : notTaken(field, whole);
}

/** With no field in focus, the keys are for the page itself. @param {Element} _ @param {string} text @returns {Task} */
async function* typeAtCursor(_, text) {
  const field = focused();
  yield { do: 'type', text };
  return /[\n\t]/.test(text) || (await until(() => tookIn(field, text), 300)) || !field ? undefined : notTaken(field, text);
}

/** @param {Element} element @param {string} text @returns {Task} */
async function* paste(element, text) {
  if (!text) return { expected: 'something to paste', seen: 'the clipboard is empty' };
  const field = controlOf(element);
  yield { do: 'click', on: standIn(new View(), field) };
  const clipboardData = new DataTransfer();
  clipboardData.setData('text/plain', text);
  const isLeftToUs = (focused() ?? field).dispatchEvent(new ClipboardEvent('paste', { clipboardData, bubbles: true, cancelable: true, composed: true }));
  if (!isLeftToUs) return;
  yield { do: 'insert', text };
  return (await until(() => tookIn(field, text), 300)) ? undefined : notTaken(field, text);
}

/** @param {Element} element @param {string} options as JSON @returns {Task} */
async function* chooseAll(element, options) {
  const field = controlOf(element);
  /** @type {string[]} */
  const wanted = JSON.parse(options);
  if (!(field instanceof HTMLSelectElement)) {
    for (const option of wanted) {
      const ending = yield* choose(field, option);
      if (ending) return ending;
    }
    const holdsAll = (/** @type {View} */ view) => wanted.every((option) => hasWords(`${valueOf(view, field)}\n${view.text(parentOf(fieldBox(view, field)))}`, option));
    return !field.isConnected || (await until(holdsAll)) ? undefined : notTaken(field, wanted.join(', '));
  }
  if (!field.multiple) return { expected: `to select ${listed(wanted)}`, seen: 'it takes only one option' };
  const optionFor = (/** @type {string} */ label) => Array.from(field.options).find((one) => bare(one.label) === bare(label) || one.value === label);
  await until(() => wanted.every(optionFor));
  const lacking = wanted.find((label) => !optionFor(label));
  if (lacking !== undefined) return { expected: `to select ${quoted(lacking)}`, seen: 'it lacks the option' };
  yield { do: 'select', on: field, places: wanted.map((label) => optionFor(label)?.index ?? -1) };
  return wanted.every((label) => optionFor(label)?.selected) ? undefined : notTaken(field, wanted.join(', '));
}

/** @param {Element} place @param {string} amount pixels to the right and down, as JSON @returns {Task} */
async function* scrollRegion(place, amount) {
  const [left, top] = JSON.parse(amount);
  const view = new View();
  const overflows = (/** @type {Element} */ one) => (left ? one.scrollWidth > one.clientWidth + 1 : one.scrollHeight > one.clientHeight + 1);
  const scrolls = (/** @type {Element} */ one) => overflows(one) && (one === document.scrollingElement || /auto|scroll/.test(getComputedStyle(one)[left ? 'overflowX' : 'overflowY']));
  const isPage = place === document.documentElement;
  const inside = view.find(isPage ? view.root : place, scrolls).sort((one, other) => other.clientHeight * other.clientWidth - one.clientHeight * one.clientWidth);
  const outside = around(place).filter((one) => scrolls(one) && (isPage || one !== document.scrollingElement));
  const [box] = isPage || scrolls(place) ? [...outside, ...inside] : [...inside, ...outside];
  if (!box) return { expected: 'to scroll it', seen: 'nothing there scrolls that way' };
  await scrollBox(box, { left: box.scrollLeft + left, top: box.scrollTop + top }, 'ready');
  yield* [];
}

Object.assign(TASKS, { takeFocus, append, typeAtCursor, paste, chooseAll, scrollRegion });

// @ts-check
// The links of a locator that only the page model can follow. Playwright asks here, through a selector engine.

/**
 * @typedef {object} Seen
 * @property {Collection['kind']} [collection] with its `title`, a `column` or its `look`
 * @property {string} [record] its key, under a `column` or as some of its words; empty for any record
 * @property {string} [cell] its column
 * @property {string} [region] its title
 * @property {string} [label] of a field or a tick box
 * @property {string} [near] a text: gives the elements of a `kind`, nearest first
 * @property {true} [pointed] the element that a control's next command is for
 * @property {string} [title]
 * @property {string} [column]
 * @property {string} [look]
 * @property {string} [kind] a role, or else a tag
 * @property {boolean} [loose]
 * @property {number} [nth]
 * @property {boolean} [panes] every part of a record, for the link that follows
 */

/** @param {Element} element */
const kindOf = (element) => roleOf(element) || element.localName;

/** @param {View} view @param {Element[]} places @param {string} key @param {boolean | undefined} loose */
const isKnownBy = (view, places, key, loose) =>
  places.some((place) => hasWords(view.text(place), key) && (loose || view.texts(place).some((text) => bare(text) === bare(key))));

/** A list's look is that of its first record, and one with another class may come above that. @param {Collection[]} lists @param {string | undefined} look */
const lookingLike = (lists, look) =>
  look ? lists.filter((list) => list.look === look || list.records.slice(0, 50).some(({ parts }) => digestOfLook(list.container, parts[0]) === look)) : [];

/** @param {View} view @param {Element} root @param {Seen} query */
function recordsSeen(view, root, { record: key, column, loose, nth, look }) {
  const all = view.once(collectionsOf).filter(({ container }) => holds(root, container));
  const own = all.filter(({ container }) => container === root);
  let lists = own.length && root !== view.root ? own : all;
  const alike = lookingLike(lists, look);
  // A restyled list has another look. But a table's rows are never given one, so they are not the list that has yet to open.
  if (look) lists = alike.length ? alike : lists.filter(({ kind }) => kind !== 'table');
  const places = (/** @type {Item} */ one) => (column ? [underColumn(cellsOf(view, one), column) ?? []].flat() : one.parts);
  const mentions = (/** @type {Item} */ one) => one.parts.some((part) => hasWords(view.text(part), key ?? ''));
  const found = lists.flatMap(({ records }) => records).filter((one) => !key || (mentions(one) && isKnownBy(view, places(one), key, loose)));
  // A branch of a tree shows the texts of its leaves.
  const inner = new Set(key ? innermost(found.map(({ parts }) => parts[0])) : []);
  const meant = key ? found.filter(({ parts }) => inner.has(parts[0])) : found;
  return nth === undefined ? meant : [meant.at(nth) ?? []].flat();
}

/** @param {View} view @param {Element} root @param {string} text @param {string} kind @param {boolean | undefined} loose */
function nearText(view, root, text, kind, loose) {
  const matches = (/** @type {Run} */ run) => (loose ? hasWords(run.text, text) : bare(run.text) === bare(text));
  const marks = text ? [...new Set(view.runsIn(root).filter(matches).map((run) => run.parent))] : [root];
  if (marks.length !== 1) return [];
  const steps = new Map(around(marks[0]).map((one, step) => [one, step]));
  const records = view.once(recordsByPart);
  // Rows come and go, so what is in one counts only from a text in the same row.
  const isInAnotherRow = (/** @type {Element} */ one) => closest(one, (outer) => steps.has(outer) || records.get(outer)?.collection.aside === false);
  const { place, after } = view.entry(root);
  const reachable = (/** @type {Element} */ one) => view.shows(one) || (view.entry(one).faded && view.entry(one).style.visibility === 'visible');
  return view.elements.slice(place, after)
    .filter((one) => kindOf(one) === kind && reachable(one))
    .map((one) => ({ one, step: steps.get(/** @type {Element} */ (isInAnotherRow(one))) }))
    .filter(({ step }) => step !== undefined)
    .sort((one, other) => (one.step ?? 0) - (other.step ?? 0))
    .map(({ one }) => one);
}

/** @param {Element | Document} from @param {string} body @returns {Element[]} */
function query(from, body) {
  /** @type {Seen} */
  const seen = JSON.parse(body);
  if (seen.pointed) return pointed ? [pointed] : [];
  if (seen.look && !cardLooks.has(seen.look)) {
    cardLooks.add(seen.look);
    latestView = null;
  }
  const view = currentView();
  const root = from instanceof Element && from !== document.documentElement ? from : view.root;
  if (!view.entries.has(root)) return [];
  if (seen.record !== undefined) return recordsSeen(view, root, seen).flatMap(({ parts }) => (seen.panes ? parts : parts.slice(0, 1)));
  if (seen.near !== undefined) return nearText(view, root, seen.near, seen.kind ?? '', seen.loose);
  const isCalled = (/** @type {string} */ text, /** @type {string} */ name) => (seen.loose ? hasWords(text, name) : bare(text) === bare(name));
  const { cell, region, label, title, column } = seen;
  if (cell) {
    const record = view.once(recordsByPart).get(root);
    return record ? [underColumn(cellsOf(view, record), cell) ?? []].flat() : [];
  }
  if (region) return view.once(regionsOf).filter((one) => isCalled(one.title, region) && holds(root, one.heading)).flatMap(({ parts }) => (seen.panes ? parts : parts.slice(0, 1)));
  if (label) return view.once(fieldsOf).filter((one) => kindOf(one) === seen.kind && holds(root, one) && [statedLabel(view, one), labelBeside(view, one)].some((text, at, both) => isCalled(text, label) && (!at || !both[0] || one.localName === 'iframe')));
  const lists = view.once(collectionsOf).filter((list) =>
    list.kind === seen.collection && holds(root, list.container) && (!title || isCalled(titleOf(view, list), title)) &&
    (!column || list.columns.some(({ name }) => bare(name) === bare(column))));
  const alike = lookingLike(lists, seen.look);
  return [...new Set((seen.look && (alike.length || !title) ? alike : lists).map(({ container }) => container))];
}

// @ts-check
// What a check can read of an element besides its text and its value.

const SIDES = /** @type {Record<string, (one: Box, other: Box) => boolean>} */ ({
  'left of': (one, other) => one.right <= other.left + 1,
  'right of': (one, other) => one.left >= other.right - 1,
  above: (one, other) => one.bottom <= other.top + 1,
  below: (one, other) => one.top >= other.bottom - 1,
});

/** Whether some of it is on the screen now, with nothing scrolled. @param {Element} element */
function isInView(element) {
  let box = boxOf(element);
  const clips = [viewport()];
  for (const outer of around(element)) {
    const style = getComputedStyle(outer);
    if (outer !== element && style.overflow !== 'visible' && !outer.matches('html, body') && style.display !== 'contents') clips.push(boxOf(outer));
    if (style.position === 'fixed') break;
  }
  for (const clip of clips) {
    if (!overlaps(box, clip)) return false;
    box = { left: Math.max(box.left, clip.left), top: Math.max(box.top, clip.top), right: Math.min(box.right, clip.right), bottom: Math.min(box.bottom, clip.bottom) };
  }
  return true;
}

/** @param {Element} element */
function hasLoaded(element) {
  if (!(element instanceof HTMLImageElement)) return element instanceof SVGElement || element instanceof HTMLCanvasElement || undefined;
  // A person would scroll to it, and only then would it be fetched.
  element.loading = 'eager';
  return element.complete ? element.naturalWidth > 0 : undefined;
}

Object.assign(STATES, { 'in view': isInView, loaded: hasLoaded });

/** The boxes that belong to a field alone: what it says describes it, what is wrapped up with it, and what follows it. @param {View} view @param {Element} field */
function surroundingsOf(view, field) {
  const others = view.once(fieldsOf).filter((one) => one !== field && !(isTick(one) && isTick(field) && one.name && one.name === field.name));
  const isAnothers = (/** @type {Element} */ box) => others.some((one) => holds(box, one) || view.labels.get(one)?.some((label) => holds(box, label)));
  const wrapper = around(field, 5).filter((box) => !box.matches('html, body, main, form') && !box.querySelector('form') && !isAnothers(box)).at(-1) ?? field;
  /** @type {Element[]} */
  const labels = view.labels.get(field) ?? [];
  /** @type {Element[]} */
  const following = [];
  const isWhole = wrapper !== field && wrapper.localName !== 'label' && labels.every((label) => holds(wrapper, label));
  for (let next = wrapper.nextElementSibling; !isWhole && next && !isAnothers(next) && roleOf(next) !== 'button'; next = next.nextElementSibling) following.push(next);
  const describes = (/** @type {Element} */ one) => [...referredTo(one, 'aria-errormessage'), ...referredTo(one, 'aria-describedby')];
  /** @type {Element[]} */
  const taken = others.flatMap(describes);
  return [...describes(field), ...[wrapper, ...following].filter((box) => !taken.includes(box))].filter((box) => view.entries.has(box));
}

/** A hint stands in the same place, so a text counts only if it is marked as an error or came later than its field. @param {View} view @param {Element} field */
function errorOf(view, field) {
  /** @type {Set<Element>} */
  const labels = new Set(view.labels.get(field));
  const isInvalid = !!STATES.invalid(field, view);
  const stated = referredTo(field, 'aria-errormessage');
  const errors = [...new Set(surroundingsOf(view, field).flatMap((box) => view.runsIn(box)))].filter((run) => {
    const isItsLabel = bare(run.text) === bare(labelOf(view, field)) || labels.has(run.parent);
    if (isItsLabel || !/\p{L}/u.test(run.text) || closest(run.parent, (one) => isField(one) || roleOf(one) === 'button')) return false;
    const tone = toneOf(view, run.parent);
    const isNewer = Array.from(run.parent.childNodes).some((node) => node instanceof Text && activity.cameAt(node) > activity.cameAt(field));
    return tone === 'error' || (isInvalid && stated.some((box) => holds(box, run.parent))) || (tone === undefined && (isNewer || (isInvalid && !!run.parent.closest(LIVE_REGION))));
  });
  const native = field.matches(':user-invalid') && !field.closest('form[novalidate]') ? [/** @type {HTMLInputElement} */ (field).validationMessage] : [];
  return [...errors.map(({ text }) => text), ...native].join('\n');
}

/** A style as the browser would compute it, so that "red" is "rgb(255, 0, 0)". @param {string} name @param {string} value */
function asComputed(name, value) {
  if (/color$|^(fill|stroke)$/.test(name) && CSS.supports('color', value)) return colourOf(value).map((part) => +part.toFixed(2)).join();
  return folded((name === 'font-weight' && { normal: '400', bold: '700' }[value]) || value).replace(/,\s*/g, ',').replace(/^0$/, '0px');
}

/** What a reading is of, where that is not its text. @param {View} view @param {Element} element @param {Claim} claim @returns {Partial<Reading>} */
function propertyOf(view, element, { property, named = '' }) {
  if (property === 'error') {
    const text = errorOf(view, element);
    return { text, value: text, wholes: text.split('\n'), secret: false, state: !!text };
  }
  if (property === 'attribute') {
    const value = element.getAttribute(named);
    return { text: value ?? '', value: value ?? '', wholes: value?.split(/\s+/), absent: value === null, state: value !== null };
  }
  const value = property === 'style' ? getComputedStyle(element).getPropertyValue(named).trim() : null;
  return value === null ? {} : { text: value, value, unread: !value, secret: false };
}

/** The number that "41 + 1" comes to, where each part may be an amount such as "$1,020.00". @param {string} sum */
function sumOf(sum) {
  const parts = sum.split(/ ([-+*×]) /);
  const numbers = parts.filter((_, at) => at % 2 === 0).map((part) => amountOf(part)?.number ?? measures([part])?.[0] ?? NaN);
  const terms = [numbers[0]];
  for (const [at, number] of numbers.slice(1).entries()) {
    const sign = parts[2 * at + 1];
    terms.push(sign === '+' ? number : sign === '-' ? -number : (terms.pop() ?? NaN) * number);
  }
  return Number(terms.reduce((total, term) => total + term).toFixed(9));
}

/** One between slashes has flags. In an address, "/orders/" is just those signs. @param {string} pattern @param {boolean} ofAnAddress */
function regExpOf(pattern, ofAnAddress) {
  const slashed = /^\/(.+)\/([imsu]*)$/s.exec(pattern);
  const [source, flags] = slashed && !(ofAnAddress && /^[\w/-]+\/$/.test(pattern)) ? [slashed[1], slashed[2].replace('u', '')] : [pattern, ''];
  try {
    return new RegExp(source, `${flags}u`);
  } catch {
    // Needless escapes, such as "\-", are allowed only without that flag.
    return new RegExp(source, flags);
  }
}

// @ts-check
// What a check is about. Each subject gives readings: plain data, so that a frame can report its own.

/**
 * A check, as `script/lower.py` writes it.
 * @typedef {object} Claim
 * @property {string} [subject] the page, or the place that the locator gives, unless it says
 * @property {string} [name] a record's key, the label of a control or a value, or a file's name
 * @property {boolean} [loose] the name is only some of its words
 * @property {string} [keyColumn]
 * @property {string} [column]
 * @property {string} [role]
 * @property {Tone} [tone]
 * @property {boolean} [fresh] only what came after the last action
 * @property {boolean} [worded] a message's words may give its tone
 * @property {'text' | 'value' | 'attribute' | 'style' | 'error' | 'count'} [property]
 * @property {string} [named] which attribute or style, or as what a column is sorted
 * @property {boolean} [sum] what it is compared with is a sum, such as "41 + 1"
 * @property {object[]} [conditions] on a request
 * @property {boolean} [read] it is no check, and gives `remember` the value
 * @property {string | string[]} [has] whole words, and not right after a denial
 * @property {string} [whole] all the text of one element in it
 * @property {string} [is]
 * @property {string} [starts]
 * @property {string} [ends]
 * @property {string} [matches]
 * @property {string} [above]
 * @property {string} [below]
 * @property {string} [atLeast]
 * @property {string} [atMost]
 * @property {string} [state]
 * @property {string[]} [order]
 * @property {'ascending' | 'descending'} [sorted]
 * @property {string} [denies] "yes" or "no": whether the sentence with the words is a denial
 * @property {boolean} [not]
 * @property {'some' | 'every' | 'no'} [quantifier] with none, there is one and it passes
 * @property {number | { least?: number, most?: number }} [count]
 * @property {number} [nth]
 * @property {string} [anchor]
 * @property {KnownPage} [page]
 * @property {boolean} [passing]
 * @property {boolean} [orGone]
 */
/**
 * @typedef {object} Reading
 * @property {string} text
 * @property {string[]} [wholes] the texts that stand on their own in it
 * @property {string} [value]
 * @property {boolean} [state]
 * @property {boolean} [secret]
 * @property {boolean} [absent] it lacks the attribute
 * @property {boolean} [unread] it lacks the column, or cannot be read as text
 * @property {boolean} [other] it is not one of the subject, and is told of only to say what is there
 * @property {boolean} [here] it is in this frame
 * @property {boolean} [fresh]
 */
/** @typedef {{ name: string, size: number, text?: string | null, arriving?: boolean }} DownloadedFile */
/**
 * What only the caller can know. It gives what the claim needs.
 * @typedef {object} PageEvents
 * @property {{ text: string, answered: string }[]} dialogs
 * @property {DownloadedFile[]} downloads
 * @property {any[]} faults
 * @property {string[]} [cookies] the values of those that the claim names
 * @property {string} [clipboard]
 * @property {{ type: string, text: string }[]} [console]
 * @property {{ text: string, fault?: string }[]} [requests] those to the claim's route, each with the condition that it breaks
 * @property {string[]} [otherRequests]
 * @property {(Box | null)[]} [boxes] of the subject, and of the element that its position is told from
 */
/** @typedef {{ view: View, roots: Element[], natives: PageEvents }} Scene */
/** A record as far as it has been seen. @typedef {{ whole: Reading, cells: Map<string, Reading> }} Row */

/** Whether more on the page can only make it false. What is doubtful then counts against it. @param {Claim} claim */
const isDenial = ({ not, quantifier, count }) => (count === undefined ? (quantifier === 'no') !== !!not : (typeof count === 'number' ? count : count.most) === 0);

/** @param {View} view @param {Element[]} parts @param {Claim} claim @returns {Reading} */
function read(view, parts, claim) {
  const element = parts[0] instanceof HTMLLabelElement ? (parts[0].control ?? parts[0]) : parts[0];
  const text = parts.map((part) => view.text(part, { doubtfulToo: isDenial(claim) })).join('\n');
  const isValue = claim.property === 'value' || claim.subject === 'value';
  return {
    text,
    wholes: claim.whole !== undefined || claim.order || (claim.name && !claim.loose) ? parts.flatMap((part) => view.texts(part)) : undefined,
    value: isValue && (isField(element) || element.localName === 'iframe') ? valueOf(view, element) : parts.map((part) => valueText(view, part)).join('\n'),
    state: claim.state ? STATES[claim.state]?.(element, view) : undefined,
    secret: element.matches('[type=password]'),
    ...propertyOf(view, element, claim),
  };
}

/** A button's label is not the state of its record, so it counts only as a whole. @param {View} view @param {Element[]} parts @param {Claim} claim @returns {Reading} */
function readRecordPart(view, parts, claim) {
  const reading = read(view, parts, claim);
  const isButton = (/** @type {Element} */ one) => roleOf(one) === 'button' && view.runsIn(one).length === 1;
  // A record's name is often the button that opens it.
  const isMeant = (/** @type {string} */ label) => [claim.has ?? [], claim.order ?? []].flat().some((text) => bare(text) === bare(label)) || (!!claim.name && hasWords(label, claim.name));
  const others = parts.flatMap((part) => view.find(part, (one) => one !== part && isButton(one))).filter((one) => !isMeant(view.text(one)));
  const text = others.length && !isDenial(claim) ? parts.map((part) => view.textWithout(part, (one) => others.includes(one))).join('\n') : reading.text;
  const fields = parts.flatMap((part) => view.find(part, (one) => isField(one) && !one.matches('[type=password]')));
  return { ...reading, text, value: reading.value || (fields.length === 1 ? valueOf(view, fields[0]) : '') };
}

/** On a card, a cell may be one line with its label. @param {Reading} reading @param {string} label @returns {Reading} */
function withoutLabel(reading, label) {
  const [before, ...after] = (reading.value ?? '').split(':');
  return after.length && bare(before) === bare(label) ? { ...reading, value: after.join(':').trim() } : reading;
}

/** @param {View} view @param {Item} record @param {Claim} claim @returns {Row} */
function readRow(view, record, claim) {
  const cells = claim.column || claim.keyColumn ? [...cellsOf(view, record)] : [];
  const wanted = [claim.column, claim.keyColumn].map((name) => name && underColumn(cells, name));
  const read = cells.filter(([, cell]) => wanted.includes(cell)).map(([name, cell]) => /** @type {[string, Reading]} */ ([name, withoutLabel(readRecordPart(view, [cell], claim), name)]));
  return { whole: readRecordPart(view, record.parts, claim), cells: new Map(read) };
}

/** @param {Reading | undefined} reading @param {string} key @param {boolean | undefined} loose */
const hasKey = (reading, key, loose) => !!reading && hasWords(reading.text, key) && (!!loose || !!reading.wholes?.some((text) => bare(text) === bare(key)));

/** @param {Row[]} rows @param {Claim} claim @returns {Reading[]} */
function rowReadings(rows, { name, loose, keyColumn, column }) {
  return rows.map(({ whole, cells }) => {
    const key = keyColumn ? underColumn(cells, keyColumn) : whole;
    const reading = column ? (underColumn(cells, column) ?? { text: '', unread: true }) : whole;
    // With its column gone, there is no telling that a record is not the one.
    return name && !key ? { ...reading, unread: true } : { ...reading, other: !!name && !hasKey(key, name, loose) };
  });
}

/** @param {Scene} scene */
const collectionsAt = ({ view, roots }) => [...new Set(roots.flatMap((root) => collectionsIn(view, root)))];

/** Every record of a collection that draws only some. @param {Collection} list @param {Panes} panes @param {Claim} claim */
async function allRows({ container }, panes, claim) {
  /** @type {Map<number, Row>} */
  const rows = new Map();
  /** @type {(old: Reading, more: Reading) => Reading} */
  const joined = (old, more) => ({ ...old, text: [...new Set(`${tidy(old.text)}\n${tidy(more.text)}`.split('\n'))].join('\n'), wholes: [...(old.wholes ?? []), ...(more.wholes ?? [])] });
  await lookThrough(panes, (view) => {
    for (const record of view.once(collectionsOf).find((list) => list.container === container)?.records ?? []) {
      const [part] = record.parts;
      const box = boxOf(part);
      const top = box.top + (panes.down?.scrollTop ?? 0) - (panes.down && panes.down !== document.scrollingElement ? boxOf(panes.down).top : 0);
      const place = part.ariaRowIndex ? Number(part.ariaRowIndex) : Math.round(top / 4) * 1e4 + (record.collection.kind === 'table' ? 0 : Math.round(box.left));
      const [old, row] = [rows.get(place), readRow(view, record, claim)];
      rows.set(place, old ? { whole: joined(old.whole, row.whole), cells: new Map([...row.cells, ...[...old.cells].filter(([, cell]) => cell.text.trim())]) } : row);
    }
  });
  return [...rows].sort(([one], [other]) => one - other).map(([, row]) => row);
}

/** @param {string} label @param {Claim} claim */
const isCalled = (label, { name, loose }) => !name || (loose ? hasWords(label, name) : [label, withoutCounts(label)].some((one) => bare(one) === bare(name)));

/** @param {(element: Element, claim: Claim) => unknown} test @param {(view: View, element: Element, claim: Claim) => string[]} names */
const elementsThat = (test, names = (view, one) => [view.text(one)]) => (/** @type {Scene} */ { view, roots }, /** @type {Claim} */ claim) =>
  outermost(roots.flatMap((root) => view.find(root, (one) => test(one, claim)))).map((one) => {
    const called = names(view, one, claim).filter((name) => name.trim());
    return { ...read(view, [one], claim), text: [...new Set(called.map(oneLine))].join('\n'), wholes: [...called, ...view.texts(one)], other: !!claim.name && !called.some((name) => isCalled(name, claim)) };
  });

/** @param {View} view @param {Element} element */
const labelsOf = (view, element) => (isField(element) || isTickLike(element) ? [labelOf(view, element), nameOf(view, element)] : [nameOf(view, element), view.text(element), element.getAttribute('title') ?? '']);
/** A text that only stands beside a field may name it, and is not a text on it. @param {View} view @param {Element} element @param {Claim} claim */
const controlLabels = (view, element, { name }) => (!name && isField(element) ? [nameOf(view, element)] : labelsOf(view, element));
/** @param {View} view @param {Element} element */
const titlesOf = (view, element) => [statedLabel(view, element), view.once(regionsOf).find(({ heading }) => holds(element, heading))?.title ?? ''];

/** Its whole text is what is tested, and its title is what it is called. @param {(element: Element) => unknown} test */
const widgetsThat = (test) => (/** @type {Scene} */ { view, roots }, /** @type {Claim} */ claim) =>
  outermost(roots.flatMap((root) => view.find(root, test))).map((one) => ({ ...read(view, [one], claim), other: !!claim.name && !titlesOf(view, one).some((title) => isCalled(title, claim)) }));

/** @param {string} address */
function decoded(address) {
  try {
    return decodeURI(address);
  } catch {
    return address;
  }
}

/** @type {Record<string, (scene: Scene, claim: Claim) => Reading[]>} */
const SUBJECTS = {
  page({ view, roots }, claim) {
    const places = claim.order?.map((text) => innermost(roots.flatMap((root) => view.find(root, (one) => view.runsIn(one).length < 20 && hasWords(view.text(one), text))))[0]);
    if (places?.every(Boolean) && new Set(places).size === places.length) {
      const written = places.sort((one, other) => view.entry(one).place - view.entry(other).place);
      return [{ text: inScreenOrder(written, boxOf).map((one) => view.text(one)).join('\n') }];
    }
    const bygone = roots[0] === view.root && !claim.not && !claim.order ? bygoneMessages([]).map(({ text }) => ({ text })) : [];
    return roots.length ? [read(view, roots, claim), ...bygone] : [];
  },
  // Each that the locator gives. Among rows, a header is none, and one that is drawn in several panes is one.
  element({ view, roots, natives }, claim) {
    if (claim.state && claim.state in SIDES) {
      const [own, other] = natives.boxes ?? [];
      return roots.map((root) => ({ text: view.text(root), state: own && other ? SIDES[claim.state ?? ''](own, other) : undefined }));
    }
    if (!roots.some((root) => ITEM_ROLES.has(roleOf(root)) || claim.column)) return roots.map((root) => read(view, [root], claim));
    const records = view.once(recordsByPart);
    const fillers = new Set(view.once(collectionsOf).flatMap((list) => list.fillers));
    const one = claim.quantifier === undefined && claim.count === undefined;
    const things = [...new Set(roots.filter((root) => one || !fillers.has(root)).map((root) => records.get(root) ?? root))];
    const rows = inScreenOrder(things, (thing) => boxOf(thing instanceof Element ? thing : thing.parts[0]));
    return rowReadings(rows.map((thing) => (thing instanceof Element ? { whole: read(view, [thing], claim), cells: new Map() } : readRow(view, thing, claim))), claim);
  },
  records: (scene, claim) => rowReadings(collectionsAt(scene).flatMap(({ records }) => records.map((record) => readRow(scene.view, record, claim))), claim),
  value({ view, roots }, claim) {
    const within = (/** @type {Element} */ one) => roots.some((root) => holds(root, one));
    const fields = view.once(fieldsOf).filter((one) => within(one) && !isTickLike(one) && labelsOf(view, one).some((label) => label && isCalled(label, claim)));
    if (fields.length) return fields.map((field) => read(view, [field], claim)).map((reading) => ({ ...reading, text: reading.value ?? '' }));
    const values = view.once(labelledValues).filter(({ label, element }) => within(element) && isCalled(label, claim));
    return [...new Set(values.map(({ text }) => text))].map((text) => ({ text, value: text }));
  },
  control: elementsThat((one, { role }) => (role === 'field' ? isField(one) : role === 'checkbox' ? isTickLike(one) : role ? roleOf(one) === role : CONTROL_ROLES.has(roleOf(one)) && roleOf(one) !== 'listbox'), controlLabels),
  heading: elementsThat((one) => roleOf(one) === 'heading'),
  image: elementsThat((one, claim) => (roleOf(one) === 'img' || (claim.state === 'loaded' && one.localName === 'img')) && (isDenial(claim) || claim.state === 'loaded' || !(one instanceof HTMLImageElement) || one.naturalWidth > 0), labelsOf),
  placeholder: elementsThat((one) => one.getAttribute('placeholder'), (_, one) => [one.getAttribute('placeholder') ?? '']),
  column: (scene, claim) =>
    scene.view.once(collectionsOf).filter(({ container }) => scene.roots.some((root) => holds(root, container) || holds(container, root)))
      .flatMap(({ columns }) => columns.map(({ name }) => ({ text: name, wholes: [name], other: !isCalled(name, claim) }))),
  dialog: widgetsThat(isDialog),
  spinner: widgetsThat(isSpinner),
  menu: widgetsThat((one) => roleOf(one) === 'menu' || one.matches('.dropdown-menu')),
  table: widgetsThat((one) => TABLE_ROLES.has(roleOf(one))),
  form: widgetsThat((one) => roleOf(one) === 'form'),
  message({ view, roots }, claim) {
    const denial = isDenial(claim);
    const shown = view.once(messagesOf).filter(({ element }) => roots.some((root) => holds(root, element)));
    const bygone = roots[0] === view.root && !claim.passing && !(denial && activity.isTyping()) ? bygoneMessages(shown, { withdrawnToo: denial }) : [];
    return [...shown, ...bygone].map(({ text, tone, fresh, doubtful, announced }) => {
      const mayBeWorded = claim.worded || (denial && announced && claim.tone === 'error');
      const fits = !claim.tone || claim.tone === (tone ?? (mayBeWorded ? toneOfWords(text) : null));
      return { text, wholes: tidy(text).split('\n'), fresh, other: !fits || (doubtful && !denial) || (!!claim.fresh && !fresh) };
    });
  },
  url: () => [{ text: decoded(location.href) }],
  title: () => [{ text: document.title }],
  alert: ({ natives }, { state }) => natives.dialogs.map(({ text, answered }) => ({ text, state: answered === state })),
  download({ natives }, claim) {
    const pattern = new RegExp(`^${(claim.name || '*').split('*').map((part) => part.replace(/[^\w]/g, '\\$&')).join('.*')}$`, 'i');
    // A comma parts the cells of a CSV file, and does not group the digits of one number.
    return natives.downloads.map(({ name, size, text }) => ({
      text: typeof text === 'string' ? `${text}\n${text.replaceAll(',', ' , ')}` : '',
      value: name,
      unread: claim.has !== undefined && typeof text !== 'string',
      other: !pattern.test(name) || (!size && claim.quantifier !== 'no'),
    }));
  },
};

// @ts-check
// Subjects that no page shows: cookies, storage, the clipboard, the console and the page's own requests.

/** What may be a token is not put into a report. @param {string} text */
const withoutTokens = (text) => text.replace(/[\w%+/=.~-]{16,}/g, (run) => (/\d/.test(run) ? `[${run.length} characters]` : run));

/** @param {string | null | undefined} value @returns {Reading[]} */
const stored = (value) => (typeof value === 'string' ? [{ text: value, value }] : []);

/** A cookie's value is as often percent-encoded as not. @param {string} value */
function cookieText(value) {
  try {
    return decodeURIComponent(value).replace(/^"(.*)"$/, '$1');
  } catch {
    return value;
  }
}

/** @param {Storage} storage @param {string | undefined} name */
const itemsOf = (storage, name) => (name === undefined ? Object.values(storage).flatMap(stored) : stored(storage.getItem(name)));

/** @type {Record<string, (scene: Scene, claim: Claim) => Reading[]>} */
const BROWSER_STATE = {
  cookie: ({ natives }) => (natives.cookies ?? []).flatMap((value) => stored(cookieText(value))),
  localStorage: (_, { name }) => itemsOf(localStorage, name),
  sessionStorage: (_, { name }) => itemsOf(sessionStorage, name),
  clipboard: ({ natives }) => stored(natives.clipboard ?? ''),
  console: ({ natives }, { tone }) => (natives.console ?? []).map(({ text, type }) => ({ text, other: !!tone && type !== tone })),
  // Each is judged outside the page, which cannot see what its forms and workers send.
  request: ({ natives }) => (natives.requests ?? []).map(({ text, fault }) => ({ text: fault ?? text, state: !fault })),
};
Object.assign(SUBJECTS, BROWSER_STATE);

/** @param {Claim} claim */
function browserStateExpected(claim) {
  const { subject, name, tone, count, quantifier, not } = claim;
  const tests = testsInWords({ ...claim, state: undefined });
  const { least, most } = boundsOf(claim);
  const amount = least === most ? `${least}` : most === Infinity ? `at least ${least}` : least ? `${least} to ${most}` : `at most ${most}`;
  if (subject === 'request') {
    const wanted = claim.conditions?.length ? ' as described' : '';
    return quantifier === 'no' ? `no ${name}${wanted}` : `${name} to be sent${count === undefined ? wanted : ` ${amount} time${amount.endsWith('1') && (most === 1 || least === 1) ? '' : 's'} in this flow`}`;
  }
  if (subject === 'console') return `${count === undefined ? (quantifier === 'no' ? 'no' : 'some') : amount} ${tone ?? 'message'}${tests && ` with ${tests}`} on the console`;
  const what = subject === 'clipboard' ? 'the clipboard' : `${name ? 'the' : 'a'} ${subject === 'cookie' ? subject : `${subject?.replace('S', ' s')} item`}${name ? ` ${quoted(name)}` : ''}`;
  return tests ? `${what} ${not ? 'not ' : ''}to hold ${tests}` : `${what} ${quantifier === 'no' ? 'not ' : ''}to exist`;
}

/** @param {Scene} scene @param {Claim} claim @param {Reading[]} judged @param {Reading[]} passing */
function browserStateSeen({ natives }, { subject, quantifier, count }, judged, passing) {
  const texts = (quantifier === 'no' || count !== undefined ? passing : judged.filter((one) => !passing.includes(one))).map(({ text }) => withoutTokens(text));
  if (subject === 'request' && !judged.length) return `it was not${natives.otherRequests?.length ? `; the page sent ${listed(natives.otherRequests)}` : ''}`;
  if (subject === 'request') return count !== undefined ? `it was sent ${plural(passing.length, 'time')}` : quantifier === 'no' ? 'it was sent' : (texts.at(-1) ?? '');
  if (subject === 'console') return texts.length ? `it has ${plural(texts.length, 'message')}: ${texts.slice(0, 3).map((text) => quoted(text, 200)).join(', ')}` : 'it has none';
  return !judged.length ? 'there is none' : texts[0] ? `it holds ${listed(texts)}` : subject === 'clipboard' ? 'it is empty' : 'it is there';
}

// @ts-check
// Whether a claim holds of its subject's readings, and what to tell a person when it does not.

const COMPARISONS = /** @type {const} */ ({ above: [1], below: [-1], atLeast: [0, 1], atMost: [0, -1] });
const TESTS = /** @type {const} */ (['has', 'whole', 'is', 'starts', 'ends', 'matches', 'above', 'below', 'atLeast', 'atMost', 'state']);

/** @param {number} count @param {string} noun */
const plural = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
/** @param {string[]} texts */
const listed = (texts, limit = 4) => texts.slice(0, limit).map((text) => quoted(text, 80)).join(', ') + (texts.length > limit ? ', …' : '');

/** @param {string} href @param {Claim} claim */
function addressPasses(href, { has, is, starts, ends, not }) {
  const text = String(is ?? starts ?? ends ?? has);
  const trimmed = (/** @type {string} */ address) => decoded(address).replace(/\/(?=$|[?#])/, '');
  const isWhole = /^https?:/.test(text);
  const actual = isWhole ? href : href.replace(/^\w+:\/\/[^/]*/, '');
  // The query often names another page, as in /login?next=/account, so a path is not looked for there.
  const withQuery = /[?=&]/.test(text) || (is !== undefined && isWhole) || (has !== undefined && !text.includes('/'));
  const compared = withQuery ? (not || /[?=&]/.test(text) ? actual : actual.replace(/([?&][^=&#]*=)(\/|%2f|https?(:|%3a))[^&#]*/gi, '$1')) : actual.replace(/\?[^#]*/, '');
  const forms = [compared, compared.replace(/#.*/, ''), compared.replace(/^.*#!?(?=\/)/, '')].map(trimmed);
  if (is !== undefined) return forms.includes(trimmed(text));
  if (starts !== undefined) return forms.some((form) => form.startsWith(trimmed(text)));
  if (ends !== undefined) return forms.some((form) => form.endsWith(trimmed(text))) && hasWords(compared, text.replace(/\/$/, '') || '/');
  return hasWords(compared.replace(/[-._]/g, '/'), decoded(text).replace(/[-._]/g, '/'));
}

/** Whether the sentence that has most of the words denies something. @param {string} text @param {string[]} words */
function isDenied(text, words) {
  const matched = (/** @type {string} */ part) => words.filter((word) => hasWords(part, word)).length;
  const parts = tidy(text).toLowerCase().split(/(?<=[.!?])\s|\n/);
  return parts.some((part) => matched(part) === Math.max(...parts.map(matched)) && DENIAL.test(part));
}

/** Undefined where there is no telling, which fails a check either way. @param {Reading} reading @param {Claim} claim */
function passesTests(reading, claim) {
  if (reading.unread) return undefined;
  const { has, whole, is, starts, ends, matches, denies, property, named = '' } = claim;
  if (reading.absent && claim.state === undefined) return false;
  if (claim.subject === 'url' && matches === undefined) return addressPasses(reading.text, claim);
  const text = claim.property === 'value' ? (reading.value ?? '') : reading.text;
  const value = reading.value ?? text;
  const words = [has ?? []].flat();
  const options = { stated: denies === undefined && claim.subject !== 'download', inNames: isDenial(claim) };
  // A field's value, an attribute and what the browser stores are held to their capitals and their marks.
  const isLiteral = property === 'value' || property === 'attribute' || (claim.subject ?? '') in BROWSER_STATE;
  /** @param {string} wanted */
  const numbers = (wanted) => (claim.sum ? [sumOf(value), sumOf(wanted)].flatMap((one) => (Number.isNaN(one) ? [] : one)) : (magnitudes([value, wanted]) ?? []));
  const isExactly = (/** @type {string} */ wanted) =>
    claim.sum ? (numbers(wanted).length < 2 ? undefined : new Set(numbers(wanted)).size === 1)
    : property === 'style' ? asComputed(named, value) === asComputed(named, wanted)
    : isLiteral ? oneLine(value) === oneLine(wanted)
    : [value, tidy(value).split('\n')[0], text].some((one) => isSameValue(one, wanted));
  /** @type {(boolean | undefined)[]} */
  const outcomes = [
    words.every((word) => hasWords(text, word, options)),
    denies === undefined || !words.length || isDenied(text, words) === (denies === 'yes'),
    whole === undefined || [text, ...(reading.wholes ?? [])].some((one) => bare(one) === bare(whole)),
    is === undefined || isExactly(is),
    starts === undefined || folded(value).startsWith(folded(starts)),
    ends === undefined || folded(value).endsWith(folded(ends)),
    matches === undefined || regExpOf(matches, claim.subject === 'url').test(oneLine(value)),
    claim.state === undefined || reading.state,
  ];
  for (const [name, signs] of Object.entries(COMPARISONS)) {
    const bound = claim[/** @type {keyof typeof COMPARISONS} */ (name)];
    const pair = bound === undefined ? [] : numbers(bound);
    if (bound !== undefined) outcomes.push(pair.length === 2 ? /** @type {readonly number[]} */ (signs).includes(Math.sign(pair[0] - pair[1])) : undefined);
  }
  return outcomes.includes(undefined) ? undefined : outcomes.every(Boolean);
}

/** @param {Reading[]} readings @param {Claim} claim */
function judgeOrder(readings, { order = [], sorted, subject = 'page', loose, column, named }) {
  if (sorted) {
    const values = readings.map(({ value, text }) => oneLine(tidy(value ?? text).split('\n')[0])).filter(Boolean);
    const numbers = named === 'text' ? null : magnitudes(values);
    const areAmounts = values.every(amountOf) || !!measures(values);
    if (values.length && named && named !== 'text' && (!numbers || areAmounts !== (named === 'numbers'))) return { holds: false, expected: `${named} in ${sorted} order`, seen: `the page has ${listed(values, 9)}` };
    const way = sorted === 'ascending' ? 1 : -1;
    /** @type {((at: number) => number)[]} */
    const ways = numbers ? [(at) => numbers[at - 1] - numbers[at]] : [
      ...(named ? [false] : [true, false]).map((numeric) => (/** @type {number} */ at) => values[at - 1].localeCompare(values[at], 'en', { numeric, sensitivity: 'base' })),
      (at) => Number(values[at - 1] > values[at]) - Number(values[at - 1] < values[at]),
    ];
    // One value, or none, is in any order, and so shows nothing.
    const holds = values.length > 1 && ways.some((compare) => values.every((_, at) => !at || compare(at) * way <= 0));
    return { holds, expected: `${column ? quoted(column) : 'the items'} in ${sorted} order`, seen: values.length ? `the page has ${listed(values, 9)}` : 'there are none' };
  }
  const all = readings.map(({ text }) => text).join('\n');
  const placeOf = (/** @type {string} */ text) => {
    if (subject === 'page') return findWords(all, text);
    const at = readings.findIndex((reading) => hasKey(reading, text, false));
    return at < 0 && loose ? readings.findIndex((reading) => hasKey(reading, text, true)) : at;
  };
  const places = order.map(placeOf);
  const actual = order.filter((_, index) => places[index] >= 0).sort((a, b) => placeOf(a) - placeOf(b));
  return {
    holds: places.every((at, index) => at > (places[index - 1] ?? -1)),
    expected: `${listed(order, 9)} in this order`,
    seen: actual.length ? `the page has ${listed(actual, 9)}` : 'none of them is shown',
  };
}

/** @param {Claim} claim */
function boundsOf({ count, quantifier }) {
  const { least = 0, most = Infinity } = typeof count === 'number' ? { least: count, most: count } : (count ?? (quantifier === 'no' ? { most: 0 } : { least: 1 }));
  return { least, most };
}

/** @param {Reading[]} all @param {Claim} claim @returns {{ holds: boolean, passing: Reading[], judged: Reading[], lost?: boolean }} */
function weigh(all, claim) {
  const readings = all.filter(({ other }) => !other);
  const judged = claim.nth === undefined ? readings : [readings.at(claim.nth) ?? []].flat();
  const outcomes = judged.map((reading) => passesTests(reading, claim));
  const passing = judged.filter((_, at) => outcomes[at] === !claim.not);
  const unknown = outcomes.filter((outcome) => outcome === undefined).length;
  if (claim.quantifier === 'every') return { holds: judged.length > 0 && passing.length === judged.length, passing, judged };
  if (claim.quantifier === undefined && claim.count === undefined) {
    return { holds: judged.length === 1 ? passing.length === 1 : !judged.length && !!claim.orGone, passing, judged, lost: judged.length > 1 };
  }
  const { least, most } = boundsOf(claim);
  return { holds: passing.length >= least && passing.length + unknown <= most, passing, judged };
}

/** @param {Claim} claim */
function testsInWords({ has, whole, is, starts, ends, matches, above, below, atLeast, atMost, state, denies, sum }) {
  const given = { '': whole, 'exactly ': is, 'a start of ': starts, 'an end of ': ends, 'a match for ': matches, 'more than ': above, 'less than ': below, 'at least ': atLeast, 'at most ': atMost };
  const others = Object.entries(given).flatMap(([words, text]) => (text === undefined ? [] : words + (sum ? `${sumOf(text)} (${text})` : quoted(text))));
  const words = [has ?? []].flat();
  return [words.length > 1 ? listed(words, 9) : words[0] && quoted(words[0]), ...others, state, denies === 'yes' && 'a denial'].filter(Boolean).join(' and ');
}

/** @param {Claim} claim */
function expectedOf(claim) {
  const { subject = 'page', name, column, quantifier, not, state, nth } = claim;
  const tests = testsInWords(claim);
  const denial = isDenial(claim);
  if (subject in BROWSER_STATE) return browserStateExpected(claim);
  if (claim.property === 'count') return `a count of ${not ? 'other than ' : ''}${tests}`;
  if (claim.property === 'error') return `${not ? 'no' : 'an'} error at the field${state ? '' : ` with ${tests}`}`;
  if (claim.named && !claim.sorted) return `the ${claim.property} ${claim.named} ${not ? 'not ' : ''}to ${state ? 'be there' : `hold ${tests}`}`;
  if (state && state in SIDES) return `it ${not ? 'not ' : ''}to be ${state} the other`;
  if (subject === 'url' || subject === 'title') {
    const [verb, text] = Object.entries({ be: claim.is, contain: claim.has, 'start with': claim.starts, 'end with': claim.ends, match: claim.matches }).find(([, one]) => one !== undefined) ?? [];
    return `the ${subject === 'url' ? 'URL' : subject} ${not ? 'not ' : ''}to ${verb} ${quoted(String(text))}`;
  }
  if (claim.count !== undefined) {
    const { least, most } = boundsOf(claim);
    const amount = least === most ? '' : most === Infinity ? 'at least ' : least ? `${least} to ` : 'at most ';
    const noun = ['records', 'element'].includes(subject) ? 'item' : (claim.role ?? subject);
    return `${amount}${plural(most === Infinity ? least : most, noun)}${name ? ` for ${quoted(name)}` : ''}${tests && ` ${not ? 'without' : 'with'} ${tests}`}`;
  }
  if (state && subject !== 'alert') return `${quantifier === 'every' ? 'every one' : name ? quoted(name) : 'it'} ${denial ? 'not ' : ''}to be ${state}`;
  if (claim.property === 'value' && subject === 'element' && (claim.is ?? claim.has) !== undefined) return `${not ? 'a value other than' : claim.is === undefined ? 'a value with' : 'the value'} ${quoted(String(claim.is ?? claim.has))}`;
  const nouns = { message: `${claim.fresh ? 'new ' : ''}${claim.tone ?? ''} message`.replace('  ', ' ').trim(), alert: 'native dialog', records: 'item', control: claim.role ?? 'control' };
  const noun = nouns[/** @type {keyof typeof nouns} */ (subject)] ?? subject;
  const thing = `${quantifier === 'no' ? 'no' : /^[aeiou]/.test(noun) ? 'an' : 'a'} ${noun}${name ? ` ${subject === 'download' ? 'of' : subject === 'records' ? 'for' : 'called'} ${quoted(name)}` : ''}`;
  if (!tests) return subject === 'element' ? `the element to be ${denial ? 'gone' : 'shown'}` : thing;
  if (['message', 'alert', 'download', 'dialog', 'menu'].includes(subject)) return `${thing} with${not ? 'out' : ''} ${tests}`;
  const places = { records: ' in a list', control: ' on a control', heading: ' in a heading', column: ' as a column', placeholder: ' as a placeholder' };
  const place = quantifier === 'every' ? ' in every item' : name ? ` for ${quoted(name)}` : nth !== undefined ? ` in item ${nth < 0 ? 'last' : nth + 1}`.replace('item last', 'the last item') : column ? '' : (places[/** @type {keyof typeof places} */ (subject)] ?? '');
  return `${denial ? 'no ' : ''}${tests}${column ? ` under ${quoted(column)}` : ''}${place}`;
}

/** @param {Scene} scene @param {string} text @param {string[]} texts */
function whatIsThere({ view, roots }, text, texts) {
  const scoped = roots[0] !== view.root;
  const fields = roots.flatMap((root) => view.find(root, (one) => FIELD_ROLES.has(roleOf(one)) && !one.matches('[type=password]')));
  const typed = fields.some((one) => hasWords(valueOf(view, one), text)) ? ' (it is only the value of a field)' : '';
  if (scoped && texts.length === 1) return `it shows ${quoted(texts[0], 200)}${typed}`;
  if (roots.some((root) => !hasWords(view.text(root), text) && hasWords(view.text(root, { doubtfulToo: true }), text)) && !typed) return 'it is covered, or has the colour of its background';
  const nearest = nearestLine(texts.join('\n'), text);
  if (nearest) return `the nearest text is ${quoted(nearest)}${typed}`;
  const headlines = [...outermost([...view.once(messageElements)]), ...view.find(view.root, (one) => roleOf(one) === 'heading')];
  const instead = scoped ? texts : headlines.map((one) => view.text(one));
  return `it is not there${typed}${instead.length ? `; there is ${listed(instead)}` : ''}`;
}

/** @param {Scene} scene @param {Claim} claim @param {Reading[]} all @param {ReturnType<typeof weigh>} weighed */
function seenOf(scene, claim, all, { passing, judged }) {
  const { subject = 'page', state, quantifier, not } = claim;
  const texts = (/** @type {Reading[]} */ readings) => [...new Set(readings.map(({ text }) => tidy(text)))];
  if (subject in BROWSER_STATE) return browserStateSeen(scene, claim, judged, passing);
  if (claim.property === 'count' && judged.length) return `it is ${judged[0].text}`;
  if (judged.length === 1 && (claim.named || claim.property === 'error')) return judged[0].absent || !judged[0].text ? 'it has none' : `it is ${judged[0].secret && claim.named === 'value' ? 'another' : quoted(judged[0].text)}`;
  if (judged.length === 1 && state && state in SIDES) return scene.natives.boxes?.[1] ? `it is ${not ? '' : 'not '}${state} it` : 'the other is not one element on the page';
  if (state === 'loaded' && judged.length > 1) return `${listed(judged.filter((one) => !one.state).map(({ text }) => text || 'one with no name'))} did not load`;
  if (subject === 'url' || subject === 'title') return `it is ${quoted(subject === 'url' && !/^https?:/.test(String(claim.is ?? claim.has)) ? all[0].text.replace(location.origin, '') : all[0].text, 300)}`;
  if (subject === 'message') {
    const old = claim.fresh && all.length && all.every(({ fresh }) => !fresh) ? ', as it did before the last action' : '';
    return all.length ? `the page says ${listed(texts(passing.length ? passing : all))}${old}` : 'there is no message';
  }
  if (subject === 'alert') return all.length ? `one said ${listed(texts(all))}` : 'there was none';
  if (subject === 'download') {
    const [file] = judged;
    if (!file) return all.length ? `there came ${listed(all.map(({ value }) => value ?? ''))}${scene.natives.downloads.some(({ size }) => !size) ? ', and one is empty or broke off' : ''}` : 'there was none';
    return `${quoted(file.value ?? '')} ${claim.has === undefined ? 'came' : file.unread ? 'is not a text file of up to 5 MB' : `holds ${quoted(file.text.slice(0, file.text.length / 2))}`}`;
  }
  if (claim.count !== undefined) return passing.length ? `there ${passing.length === 1 ? 'is' : 'are'} ${passing.length}: ${listed(passing.map(({ text }) => text))}` : 'there are none';
  if (!judged.length) return subject === 'element' ? 'it is not' : all.length ? `there ${all.length === 1 ? 'is' : 'are'} only ${listed(texts(all))}` : `there ${quantifier === 'every' ? 'are' : 'is'} none`;
  if (judged.length > 1 && !quantifier) return `there are ${judged.length}: ${listed(texts(judged))}`;
  const wrong = quantifier === 'no' ? passing : judged.filter((one) => !passing.includes(one));
  if (state) {
    const opposite = wrong.some((one) => one.state === undefined) || !wrong.length ? `cannot be ${state}` : isDenial(claim) ? `is ${state}` : `is not ${state}`;
    return quantifier === 'every' ? `${wrong.length} of ${judged.length} ${opposite}` : `it ${opposite}`;
  }
  if (judged.every(({ unread }) => unread)) return `there is no column ${quoted(claim.column ?? claim.keyColumn ?? '')}`;
  if (quantifier === 'every') return `${wrong.length} of ${judged.length} ${not ? 'have' : 'lack'} it: ${listed(texts(wrong))}`;
  if (claim.property === 'value' || judged[0].secret) return judged[0].secret ? 'it holds another' : `it holds ${quoted(judged[0].value ?? '')}`;
  const wanted = [claim.has ?? claim.whole ?? []].flat()[0];
  if (isDenial(claim)) return wanted !== undefined || subject === 'element' ? 'it is shown' : `there is one${texts(wrong)[0] ? `: ${quoted(texts(wrong)[0])}` : ''}`;
  return wanted === undefined || claim.name || claim.nth !== undefined ? `it shows ${listed(texts(judged))}` : whatIsThere(scene, wanted, texts(judged));
}

// @ts-check
// The matchers of specs that a person has taken over, each as the claim that it makes. They are public, and stay.

/** @type {Record<string, Claim['subject']>} */
const AMONG = { items: 'records', controls: 'control', headings: 'heading', columns: 'column', placeholders: 'placeholder' };

/** The options that every matcher takes. @param {any} options @returns {Claim} */
const pick = (options) => (typeof options === 'object' ? { anchor: options?.anchor, passing: options?.passing } : {});

/** @param {boolean} scoped @param {string} text @param {any} options @param {boolean} lacks @returns {Claim} */
function textClaim(scoped, text, { match, among, column, many, every } = {}, lacks) {
  const test = match === 'exact' ? { whole: text } : { has: text };
  if (!among && !scoped) return { ...test, not: lacks };
  const quantifier = lacks ? 'no' : every ? 'every' : many || among ? 'some' : undefined;
  return { ...test, subject: among ? AMONG[among] : 'element', column, quantifier };
}

/** @param {any} options @param {Claim['quantifier']} quantifier @returns {Claim} */
const messageClaim = ({ tone, words, denies } = {}, quantifier) =>
  ({ subject: 'message', tone, worded: true, has: words, denies: denies === undefined ? undefined : denies ? 'yes' : 'no', quantifier });

/** @type {Record<string, (scoped: boolean, ...args: any[]) => Claim>} */
const SHORTHANDS = {
  toShow: (scoped, text, options) => textClaim(scoped, text, options, false),
  toLack: (scoped, text, options) => textClaim(scoped, text, options, true),
  toShowMessage: (_, options) => messageClaim(options, 'some'),
  toLackMessage: (_, options) => messageClaim(options, 'no'),
  toShowAny: (_, subject) => ({ subject, quantifier: 'some' }),
  toLackAny: (_, subject) => ({ subject, quantifier: 'no' }),
  toBeShown: () => ({ subject: 'element' }),
  toBeGone: () => ({ subject: 'element', quantifier: 'no' }),
  toNumber: (_, count, { inside } = {}) => ({ subject: inside ? 'records' : 'element', count }),
  toShowInOrder: (_, order) => ({ order }),
  toHold: (_, value, { partly, negated } = {}) => ({ subject: 'element', property: 'value', [partly ? 'has' : 'is']: value, not: negated }),
  toBeInState: (_, state, { negated, every, orGone } = {}) => ({ subject: 'element', state, not: negated, quantifier: every ? 'every' : undefined, orGone }),
  toBeAt: (_, subject, text, { relation = 'contains', negated } = {}) => ({ subject, [relation === 'contains' ? 'has' : relation]: text, not: negated }),
  toRaiseDialog: (_, text, { answered, negated } = {}) => ({ subject: 'alert', has: text || undefined, state: answered, quantifier: negated ? 'no' : 'some' }),
  toDownload: (_, name, { text, negated } = {}) =>
    ({ subject: 'download', name: name || undefined, has: text, not: !!text && negated, quantifier: negated ? (text ? 'every' : 'no') : 'some' }),
};

// @ts-check
// Whether an absence was judged in the right place, and whether something that is there may be judged before rest.

/**
 * The page on which an absence was compiled.
 * @typedef {object} KnownPage
 * @property {string} [path] with a `*` for each part that has a digit
 * @property {string[]} [texts] its own, besides the anchor
 * @property {string[]} [looks] of its lists
 * @property {number} [status] of a refusal that the flow expects
 */

const documentStatus = () => /** @type {PerformanceNavigationTiming | undefined} */ (performance.getEntriesByType('navigation')[0])?.responseStatus ?? 0;

/** @param {View} view @param {number} [expected] */
function errorPage(view, expected) {
  const status = documentStatus();
  if (status >= 400 && status !== expected) return `the page is an error page (${status})`;
  return view.text().trim() ? null : 'the page is blank';
}

/** @param {View} view */
const showsAnError = (view) => view.once(messagesOf).some(({ tone }) => tone === 'error');

/** An anchor may be a greeting or a date. Then the address has to be the same, and most of the rest. @param {View} view @param {KnownPage} known */
function isKnownPage(view, { path, texts = [], looks = [] }) {
  const here = (location.pathname + location.hash.replace(/\?.*/, '')).replace(/[^/#]*\d[^/#]*/g, '*');
  const text = view.text(view.root, { doubtfulToo: true });
  const signs = [...texts.map((one) => hasWords(text, one)), ...looks.map((look) => view.once(collectionsOf).some((list) => list.look === look))];
  return here === path?.replace(/[^/#]*\d[^/#]*/g, '*') && signs.filter(Boolean).length > signs.length / 2 && !showsAnError(view);
}

/** A read that failed, unless the place plainly has its records all the same. @param {Scene} scene @param {Claim} claim */
function missingData({ view, roots }, { subject = 'page' }) {
  const failure = [...activity.requests.failed.values()].find(({ page }) => page === location.pathname);
  if (!failure || !['page', 'records', 'element', 'control', 'heading', 'image'].includes(subject)) return null;
  const places = roots.length ? roots : [view.root];
  const isIn = (/** @type {Element} */ one) => places.some((place) => holds(place, one) || holds(one, place));
  const hasRecords = view.once(collectionsOf).some(({ aside, records, container }) => !aside && records.length > 0 && isIn(container));
  const hasEmptyList = places.some((place) => Array.from(place.querySelectorAll('ul, ol, tbody, [role=list]')).some((one) => !one.firstElementChild && one.checkVisibility()));
  return hasRecords && !hasEmptyList && !(places[0] === view.root && showsAnError(view)) ? null : `the page lacks some of its data: ${failure.told}`;
}

/** Why it proves nothing that a claim holds here. @param {Scene} scene @param {Claim} claim @returns {Partial<Verdict> | null} */
function lackOfEvidence(scene, claim) {
  const { view } = scene;
  const { anchor, page = {} } = claim;
  const broken = errorPage(view, page.status) ?? (isDenial(claim) ? missingData(scene, claim) : null);
  if (broken) return { seen: broken };
  if (!anchor || hasWords(view.text(view.root, { doubtfulToo: true }), anchor) || isKnownPage(view, page)) return null;
  return { seen: `the page is not the one expected: it does not show ${quoted(anchor)}`, elsewhere: true };
}

/** The elements that have a text as a run of their own. @param {View} view @param {string} text */
function holdersOf(view, text) {
  const [word] = folded(text).match(/[a-z\d]+/) ?? [''];
  return view.runs.filter((run) => run.text.toLowerCase().includes(word) && hasWords(run.text, text)).map(({ parent }) => parent);
}

/** Like the "Copied" of a button, it came after the action and after all answers, and is no part of the data. @param {View} view @param {Element} holder */
function isFeedback(view, holder) {
  const records = view.once(recordsByPart);
  const isData = closest(holder, (one) => records.has(one) && !records.get(one)?.collection.aside) && !closest(holder, (one) => roleOf(one) === 'button');
  return activity.cameLast(holder) && !isData;
}

// @ts-check
// Judges a check on the page. QAgent's replay and the standalone specs both call `judge`, so they cannot disagree.

/**
 * @typedef {object} Verdict
 * @property {boolean} [holds]
 * @property {string} expected
 * @property {string} seen
 * @property {boolean} [early] only a write could still undo it
 * @property {boolean} [brief] it may go by itself, so it holds unless the page goes on to ask the server something
 * @property {boolean} [elsewhere] it was judged on another page than it was compiled on
 * @property {boolean} [tellsOfFailure] it is a message that the flow expects, so a failed read is no surprise
 * @property {boolean} [final] waiting would only let a fault disappear
 * @property {boolean} [fleeting] it is not meant to last until the page is at rest
 * @property {boolean} [loading] the time for the check does not run
 * @property {boolean} [unable] if time runs out now, nothing is known
 * @property {boolean} [swept] the page was scrolled through and brought to rest for it
 * @property {boolean} [lost]
 * @property {string} [value]
 */
/** @typedef {{ text: string, readings: Reading[], busy: string | null }} FrameReport */
/** @typedef {Scene & { frames: FrameReport[], scoped: boolean }} Look */

const SIGN_IN = /^(sign|log) ?(in|on)( with \S+)?$/;
const SIGN_OUT = /\b(sign|log) ?(out|off)\b/;
const REFUSAL = /\b(invalid|incorrect|wrong|bad|failed|unable)\b.{0,30}\b(password|credentials?|log ?in|sign ?in|user ?name)|\b(password|credentials?|log ?in|sign.?in|authentication)\b.{0,30}\b(invalid|incorrect|wrong|failed|refused)\b/;
const COMPARED = /** @type {const} */ (['is', 'above', 'below', 'atLeast', 'atMost']);
const OUTSIDE_THE_PAGE = new Set(['url', 'title', 'alert', 'download', ...Object.keys(BROWSER_STATE)]);

/** In a closed menu too. */
const holdsSignOut = () => Array.from(document.querySelectorAll('a, button, [role=menuitem]')).some((one) => SIGN_OUT.test(folded(one.textContent ?? '')));

/** Something that an action has just brought up is a finding, even if it would go away by itself. @param {string} text */
const broughtUp = (text) => activity.acted() && !activity.wasShown(text) && !activity.busy('ready');

/** The readings of what is drawn only in view, or null while the search for them goes on. @param {Look} look @param {Claim} claim */
async function sweep(look, claim) {
  const { view, roots } = look;
  const { subject = 'page' } = claim;
  const key = JSON.stringify(claim);
  const texts = [claim.has ?? claim.whole ?? claim.name ?? []].flat();
  const owners = subject === 'element' && claim.quantifier === 'no' && texts.length ? roots.flatMap((root) => view.once(recordsByPart).get(root)?.collection ?? []) : [];
  const lists = subject === 'records' ? collectionsAt(look) : [...new Set(owners)];
  const panes = lists.length ? lists.map((list) => panesOf(view, list)) : subject === 'column' || (subject === 'page' && texts.length) ? virtualPanes(view, roots) : [];
  if (search?.key !== key && !panes.some(Boolean)) return undefined;
  if (search?.key !== key && activity.busy('certain')) return null;
  const outcome = await searched(key, async () => {
    /** @type {Reading[]} */
    const found = [];
    for (const [at, own] of panes.entries()) {
      if (lists.length) found.push(...rowReadings(own ? await allRows(lists[at], own, claim) : lists[at].records.map((record) => readRow(view, record, claim)), claim));
      else if (own) {
        await lookThrough(own, (now) => {
          found.push(...SUBJECTS[subject]({ ...look, view: now }, claim));
          return subject === 'page' && found.some((reading) => passesTests(reading, claim));
        });
      }
    }
    return subject === 'column' ? [...new Map(found.map((one) => [one.text, one])).values()] : found;
  });
  return outcome && outcome.value;
}

/** The innermost element that shows a text, at its last occurrence. @param {View} view @param {Element} root @param {string} text */
const placeOfText = (view, root, text) => view.find(root, (one) => view.runsIn(one).length < 20 && hasWords(view.text(one), text)).at(-1);

/** @param {Reading[]} readings @returns {Reading} */
const asOne = (readings) => ({ ...readings[0], text: readings.map(({ text }) => text).join('\n'), wholes: readings.flatMap(({ wholes }) => wholes ?? []) });

/** A place that is gone shows nothing, which proves no absence. So the whole page is looked at, but for its messages. @param {Look} look @param {Claim} claim */
function widened(look, claim) {
  const { view } = look;
  const text = [claim.has ?? claim.whole ?? claim.name ?? []].flat()[0];
  const ofText = ['page', 'element', 'records', undefined].includes(claim.subject);
  if (!ofText || (claim.subject === 'records' && text === undefined)) return SUBJECTS[claim.subject ?? 'page']({ ...look, roots: [view.root] }, claim);
  const rest = view.textWithout(view.root, (one) => view.once(messageElements).has(one) || isField(one));
  return text !== undefined && hasWords(rest, text) ? [{ text, wholes: [text] }] : ['element', 'records'].includes(claim.subject ?? '') ? [] : [{ text: '' }];
}

/** @param {Reading[]} readings */
function valueToRemember(readings) {
  const values = readings.filter(({ unread, absent, secret }) => !unread && !absent && !secret).map(({ value, text }) => (value ?? text).replace(/\s*\u2060/g, '').trim());
  const holds = values.length === 1 && !!values[0];
  return { holds, value: values[0], expected: 'one value to remember', seen: values.length > 1 ? `there are ${values.length}` : 'there is none' };
}

/** @param {Look} look @param {Claim} claim @returns {Promise<Verdict>} */
async function toMeet(look, claim) {
  const { view, roots, frames, scoped } = look;
  const { subject = 'page', quantifier } = claim;
  const denial = isDenial(claim);
  const texts = [claim.has ?? claim.whole ?? []].flat();
  const expected = expectedOf(claim);
  if ([...texts, ...(claim.name === undefined ? [] : [claim.name])].some((text) => !text.trim())) return { final: true, expected: 'a text to look for', seen: 'its variable is empty' };
  if (claim.sum && COMPARED.some((test) => claim[test] !== undefined && Number.isNaN(sumOf(claim[test])))) return { final: true, expected, seen: 'a part of the sum is not a number' };
  if (!OUTSIDE_THE_PAGE.has(subject) && !claim.named && (await revealed(view, texts))) return { loading: true, expected, seen: 'it has yet to fade in' };

  const isPlaceGone = scoped && !roots.length && denial && (subject === 'page' || !claim.not) && claim.property !== 'count';
  const own = isPlaceGone ? widened(look, claim) : SUBJECTS[subject](look, claim);
  /** @type {Reading[]} */
  let readings = [...own.map((reading) => ({ ...reading, here: true })), ...(OUTSIDE_THE_PAGE.has(subject) ? [] : frames.flatMap((frame) => frame.readings))];
  const decide = () => {
    const counted = `${readings.filter(({ other }) => !other).length}`;
    const all = claim.property === 'count' ? roots.slice(0, 1).map(() => ({ text: counted })) : subject === 'page' && readings.length > 1 ? [asOne(readings)] : readings;
    const weighed = weigh(all, claim);
    if (claim.read) return { ...weighed, ...valueToRemember(weighed.judged) };
    const ordered = claim.order || claim.sorted ? judgeOrder(weighed.judged, claim) : null;
    const holds = ordered?.holds ?? weighed.holds;
    return { ...weighed, holds, expected: ordered?.expected ?? expected, seen: holds ? 'it is so' : (ordered?.seen ?? seenOf(look, claim, all, weighed)) };
  };
  let verdict = decide();
  // What is drawn is enough to show that something is there, and not enough to show that nothing is.
  const isSettled = claim.property !== 'count' && claim.count === undefined && claim.nth === undefined && !claim.order && !claim.sorted && quantifier !== 'every' && verdict.holds !== denial && (!denial || verdict.judged.length > 0);
  const swept = isSettled && search?.key !== JSON.stringify(claim) ? undefined : await sweep(look, claim);
  if (swept === null) return { loading: true, unable: true, expected, seen: 'the list was too long to look through' };
  if (swept) {
    readings = subject === 'page' ? [...readings, ...swept] : swept;
    const wasHidden = verdict.holds && denial;
    verdict = decide();
    return { ...verdict, swept: true, final: !verdict.holds && wasHidden, seen: wasHidden ? 'scrolling brings it up' : verdict.seen };
  }

  if (subject in BROWSER_STATE || claim.read || claim.named || ['count', 'error'].includes(claim.property ?? '')) {
    // What was sent or logged cannot be taken back.
    const isTooMany = ['request', 'console'].includes(subject) && verdict.passing.length > boundsOf(claim).most;
    return { ...verdict, final: isTooMany, lost: verdict.lost && subject === 'element' };
  }
  const { holds, passing } = verdict;
  const isMessage = subject === 'message' || (subject === 'page' && texts.length > 0 && [...view.once(messageElements)].some((one) => hasWords(view.text(one), texts[0])));
  const isHere = subject === 'page' ? own.some((reading) => passesTests(reading, claim)) : passing.some(({ here }) => here);
  const isFound = holds && !denial && claim.count === undefined && quantifier !== 'every' && claim.nth === undefined && isHere;
  const cameUp = subject === 'message' ? passing.some(({ here, text }) => here && broughtUp(text)) : subject === 'alert' || (texts.length > 0 && subject !== 'download' && !OUTSIDE_THE_PAGE.has(subject) && broughtUp(texts[0]));
  const isText = isFound && texts.length > 0 && claim.property !== 'value' && ['page', 'element', 'control', 'dialog'].includes(subject);
  const holders = isText && !activity.wasShown(texts[0]) ? holdersOf(view, texts[0]) : [];
  // A record that an action added may be there ahead of the server's answer.
  const mayBeTakenBack = () => !isMessage && activity.awaitsATimer() && (subject === 'records' || (texts.length > 0 && holdersOf(view, texts[0]).some((holder) => !isFeedback(view, holder))));
  const wasMessage = !isFound && holds && !denial && subject === 'page' && texts.length > 0 && bygoneMessages([]).some(({ text }) => hasWords(text, texts[0]));
  const isBrief = wasMessage || (isFound && (isMessage || (activity.acted() && holders.some((holder) => isFeedback(view, holder)))));
  return {
    ...verdict,
    lost: verdict.lost && subject !== 'page' && !claim.order && !claim.sorted,
    early: claim.orGone || (isFound && ['alert', 'download'].includes(subject)),
    brief: isBrief && !activity.busy('ready'),
    fleeting: (subject === 'spinner' && !denial) || holders.some(isSpinner),
    tellsOfFailure: isFound && isMessage && showsAnError(view),
    final: !holds && denial && !claim.passing && claim.property !== 'value' && claim.count === undefined && verdict.judged.length > 0 && cameUp && !mayBeTakenBack(),
    loading: subject === 'download' && look.natives.downloads.some(({ arriving }) => arriving),
  };
}

/** @type {Record<string, (look: Look, ...args: any[]) => Verdict | Promise<Verdict>>} */
const MATCHERS = {
  toMeet,

  /** Not a check of a flow: it gives `remember` its value. @param {Look} look @param {string} pattern */
  toRead({ view, roots: [root], scoped }, pattern) {
    const text = !root ? '' : isField(root) && !root.matches('[type=password]') ? valueOf(view, root) : view.text(root).replace(/\s*\u2060/g, '');
    const escaped = (/** @type {string} */ words) => words.replace(/[.*+?^${}()|[\]\\]/g, '\\$&').replace(/\s+/g, '\\s+');
    const [before, after = ''] = pattern.split('*').map(escaped);
    const source = `${before.replace(/^(?=\w)/, '(?<!\\w)')}(\\S.*?)${after || '(?=\\.?\\s*$|\\.\\s)'}`;
    const matches = pattern ? Array.from(text.matchAll(new RegExp(source, 'gim')), (match) => match[1]) : [text];
    const found = [...new Set(matches.map((value) => value.replace(/\s+/g, ' ').trim()).filter(Boolean))];
    return {
      holds: found.length === 1,
      value: found[0],
      expected: pattern ? `one text like ${quoted(pattern)}` : 'a text to remember',
      seen: found.length ? `there are ${listed(found)}` : scoped ? `it shows ${quoted(text)}` : 'there is none',
    };
  },

  /** Not a check either: it scrolls until the text is shown, or with none to the end. @param {Look} look @param {string} text */
  async toReach({ view }, text) {
    const verdict = { expected: `to scroll to ${quoted(text)}`, seen: 'it is not in anything that scrolls' };
    if (!text) {
      // Rows that are still to come would move the end.
      await activity.rest('settled', OVERDUE_MS);
      for (const box of scrollers(new View())) await scrollBox(box, { top: box.scrollHeight }, 'ready');
      return { ...verdict, holds: true, early: true };
    }
    const key = `reach ${text}`;
    const place = placeOfText(view, view.root, text);
    if (place && search?.key !== key) {
      place.scrollIntoView({ block: 'center', behavior: 'instant' });
      return { ...verdict, holds: true };
    }
    if (search?.key !== key && activity.busy('settled')) return { ...verdict, loading: true };
    const outcome = await searched(key, async () => {
      for (const panes of [...virtualPanes(view, [view.root]).filter(({ across }) => across), ...scrollers(view).map((down) => ({ down }))]) {
        const top = panes.down?.scrollTop;
        if (await scrollThrough(panes, (now) => hasWords(now.text(), text))) return true;
        if (panes.down) await scrollBox(panes.down, { top }, 'ready');
      }
      return false;
    });
    if (outcome?.value) search = null;
    return outcome?.value === false ? { ...verdict, final: true } : { ...verdict, loading: true, seen: 'the list went on' };
  },

  /** @param {Look} look @param {{ shows?: string[], lacks?: string[], provably?: boolean }} evidence */
  toBeSignedIn({ view }, { shows = [], lacks = [], provably = false } = {}) {
    const controls = view.find(view.root, (one) => ['button', 'link', 'menuitem'].includes(roleOf(one)));
    const names = controls.map((control) => folded(nameOf(view, control)));
    const messages = outermost([...view.once(messageElements)]).map((message) => view.text(message));
    const refusal = tidy(view.text()).split('\n').find((line) => REFUSAL.test(line.toLowerCase()));
    const offersSignOut = names.some((name) => SIGN_OUT.test(name));
    const asks = view.find(view.root, (one) => one.matches('[type=password], [autocomplete=one-time-code]')).length > 0 || names.some((name) => SIGN_IN.test(name));
    const isThere = (/** @type {string} */ text) => hasWords(`${view.text()}\n${names.join('\n')}`, text);
    const unlike =
      provably ? !holdsSignOut() && 'the page has no way to sign out'
      : shows.length ? !shows.some(isThere) && `the page does not show ${quoted(shows[0])}, as it did when signed in`
      : lacks.length > 0 && lacks.every(isThere) && `the page still shows ${quoted(lacks[0])}, as it did before the login`;
    const problem = errorPage(view) ?? (offersSignOut ? null : asks || (refusal && view.text().length < 400) ? 'the page still asks to sign in' : unlike);
    const said = messages[0] ?? refusal;
    return {
      holds: !problem,
      early: !activity.busy('ready') && !view.find(view.root, isSpinner).length && (!activity.acted() || offersSignOut),
      expected: 'to be signed in',
      seen: `${problem}${said ? ` and says ${quoted(said)}` : ''}`,
    };
  },
};

/** @param {string} matcher @param {any[]} args @param {boolean} scoped @returns {Claim | null} */
const claimOf = (matcher, args, scoped) => (matcher === 'toMeet' ? args[0] : Object.hasOwn(SHORTHANDS, matcher) ? { ...SHORTHANDS[matcher](scoped, ...args), ...pick(args.at(-1)) } : null);

/** @type {string | null} */
let heldLastTime = null;
/** How many requests had begun when something brief was seen. @type {number | null} */
let glimpsedAt = null;
let holding = { key: '', since: 0 };

/** Short of certainty only a young read is waited for, so a page that has one is slow and not stuck. @param {string | null} reason @param {string} degree */
const isMakingHeadway = (reason, degree) => isOnlyLively(reason) || (degree !== 'certain' && !!reason?.endsWith('has not ended') && !activity.requests.awaited('writes'));

/** What is still to be waited for before a check that holds has passed. @param {Verdict} verdict @param {string} key @param {string} degree @param {string | null | undefined} framesBusy */
function stillAwaited(verdict, key, degree, framesBusy) {
  if (holding.key !== key) holding = { key, since: activity.now() };
  if (verdict.fleeting || verdict.swept) return null;
  if (verdict.brief) return null;
  const reason = activity.busy(degree) ?? framesBusy;
  return isOnlyLively(reason) && activity.now() - holding.since > OVERDUE_MS ? null : reason;
}

/**
 * One look at a check. The caller repeats it until `passed`, `final`, or its time is up; `loading` stops its clock.
 * @param {Element[] | null} elements null for the whole page
 * Something brief is first only `glimpsed`. The caller says so in its next call, since the page may be left meanwhile.
 * @param {{ matcher: string, args: any[], frames: FrameReport[], natives: PageEvents, glimpsed?: boolean }} call
 */
async function judge(elements, { matcher, args, frames, natives, glimpsed }) {
  if (glimpsed && (glimpsedAt === null || (await activity.staysQuiet(glimpsedAt)))) return { passed: true, offLimits: offLimits() };
  const view = new View();
  const roots = elements ? elements.filter((element) => view.shows(element)) : [view.root].filter(Boolean);
  const look = { view, roots, frames, natives, scoped: !!elements };
  const claim = claimOf(matcher, args, look.scoped);
  const verdict = await (claim ? toMeet(look, claim) : MATCHERS[matcher](look, ...args));
  // A frame does not see the actions on the page around it, so it cannot tell what is new.
  verdict.early &&= window === top;
  verdict.brief &&= window === top;
  const anchor = claim?.anchor;
  const takesMany = claim ? claim.subject !== 'records' || isDenial(claim) : matcher === 'toBeAccessible';
  if (elements && roots.length > 1 && (!takesMany || (verdict.lost && claim?.subject === 'element'))) {
    Object.assign(verdict, { holds: false, lost: true, seen: `its locator matches ${roots.length} elements` });
  } else if (elements && !roots.length && !verdict.holds && !(claim && isDenial(claim) && !claim.not) && !(claim?.subject === 'element' && claim.count !== undefined)) {
    Object.assign(verdict, { lost: !(claim?.subject === 'page' && claim.not), seen: claim && isDenial(claim) && verdict.seen === 'it is shown' ? 'it is shown, and its place is not on the page' : 'the element is not on the page' });
  } else if (claim && anchor !== undefined && verdict.holds) {
    const lack = lackOfEvidence(look, claim);
    if (lack) Object.assign(verdict, lack, { holds: false });
  }
  const degree = anchor !== undefined || (claim?.subject === 'request' && claim.count !== undefined) ? 'certain' : verdict.early ? 'saved' : 'settled';
  const framesBusy = verdict.early ? null : frames.find((frame) => frame.busy)?.busy;
  const check = JSON.stringify([matcher, args, activity.actions()]);
  const waiting = verdict.holds ? stillAwaited(verdict, check, degree, framesBusy) : null;
  const atRest = !(verdict.early || verdict.brief || verdict.fleeting);
  // The locator was resolved a moment before this call, maybe before the page came to rest, so it must hold twice.
  const key = verdict.holds && !waiting ? check : null;
  const passed = key !== null && (!elements || !atRest || !!verdict.swept || heldLastTime === key);
  heldLastTime = passed ? null : key;
  if (!isOnlyLively(waiting) && (passed || key === null)) holding.key = '';
  if (passed || verdict.final) search = null;
  if (passed && verdict.tellsOfFailure) activity.requests.failed.clear();
  const { expected, seen, value, unable, elsewhere } = verdict;
  const isToken = !!value && /cookie|Storage/.test(claim?.subject ?? '') && withoutTokens(value) !== value;
  const result = { passed, atRest, offLimits: offLimits(), final: !!verdict.final, lost: !!verdict.lost, elsewhere, unable, expected, seen, value, isToken };
  if (passed && verdict.brief && activity.awaitsATimer()) {
    glimpsedAt = activity.requests.begun;
    return { ...result, glimpsed: true };
  }
  if (key !== null || verdict.final) return { ...result, loading: !passed };
  if (waiting) {
    await (waiting === framesBusy ? activity.change(50) : activity.rest(degree, 200));
    // That a slow machine ran out of time says nothing about the app.
    return { ...result, seen: `the page did not come to rest: ${waiting}`, loading: true, restless: true, unable: isMakingHeadway(waiting, degree) };
  }
  const busy = activity.busy('certain');
  const loading = !!verdict.loading || (!!busy && (!isOnlyLively(busy) || activity.awaitsATimer()));
  await activity.change(100);
  return { ...result, loading };
}

/** @param {{ degree: string, ms: number, clipboard?: string }} call */
async function rest({ degree, ms, clipboard }) {
  clipboardText = clipboard ?? clipboardText;
  const busy = await activity.rest(degree, ms);
  return { busy, lively: isMakingHeadway(busy, degree), offLimits: offLimits() };
}
const stay = activity.stay;

/** What this frame adds to a check of the whole page. @param {{ matcher: string, args: any[] }} [call] @returns {FrameReport} */
function frameReport(call) {
  const view = new View();
  const claim = call && claimOf(call.matcher, call.args, false);
  const natives = { dialogs: [], downloads: [], faults: [] };
  const readings = claim && view.root && !OUTSIDE_THE_PAGE.has(claim.subject ?? '') ? SUBJECTS[claim.subject ?? 'page']({ view, roots: [view.root], natives }, claim) : [];
  return { text: view.text(), readings, busy: activity.busy('settled') };
}

// @ts-check
// The check of a page, or a part of it, against axe-core's rules. The caller has loaded axe-core into the page.

const WCAG_RULES = { type: 'tag', values: ['wcag2a', 'wcag2aa', 'wcag21a', 'wcag21aa'] };

/** @param {Document | Element[]} within @param {object} runOnly @returns {Promise<{ id: string, impact: string, text: string }[]>} */
async function violationsIn(within, runOnly = WCAG_RULES) {
  const { violations } = await /** @type {any} */ (window).axe.run(within, { runOnly, resultTypes: ['violations'], iframes: false });
  return violations.map((/** @type {any} */ { id, impact, help, nodes }) => ({ id, impact, text: `${help} (${id}): ${plural(nodes.length, 'element')}, such as ${nodes[0].target}` }));
}

MATCHERS.toBeAccessible = async ({ view, roots, scoped }, { page } = {}) => {
  const expected = 'no accessibility violations';
  if (activity.busy('settled')) return { loading: true, expected, seen: 'the page did not come to rest' };
  const broken = !roots.length ? 'its place is not on the page' : errorPage(view, page?.status);
  if (broken) return { expected, seen: broken };
  if (!('axe' in window)) return { unable: true, final: true, expected, seen: 'axe-core is not in this document, which may be a frame' };
  const found = await violationsIn(scoped ? roots : document);
  return { holds: !found.length, early: true, final: found.length > 0, expected, seen: `it breaks ${plural(found.length, 'rule')}: ${found.map(({ text }) => text).join('; ')}` };
};

// @ts-check
// The oracles that hold a list to what the page says of it: its order, and how many records it has.

const LEAST_VALUES_IN_AN_ORDER = 3;
// "2 days ago" is sorted by a time that the page does not show.
const RELATIVE_TIME = /\bago\b|^in (\d|an? )|^(just )?now$|^(yester|to)day\b/i;
const ALPHABETICAL = /^(?:\S+ )?\(?([AZ]) ?(?:to|-|–|→) ?(?!\1)[AZ]\)?$/i;
const SPAN_OF_RECORDS = /^(?:\p{L}+ ){0,2}(\d+) ?(?:[-–]|to) ?(\d+) of (\d+)(?: \p{L}+)?$/u;
const NUMBER_OF_RECORDS = /^(\d+) (\p{L}[\p{L} ]{1,30})$/u;

/** The table's rows at each press of one of its headers. @type {{ name: string, rows: string[], started: number, look: string }} */
let sorting = { name: '', rows: [], started: 0, look: '' };
/** @param {Element} header */
const rowsUnder = (header) => Array.from(header.closest('table, [role=table], [role=grid]')?.querySelectorAll('td, [role=cell], [role=gridcell]') ?? [], (cell) => cell.textContent).join('\t');
addEventListener('pointerdown', ({ target }) => {
  const header = target instanceof Element && target.closest('th, [role=columnheader]');
  const name = header ? oneLine(header.textContent ?? '') : '';
  const rows = header ? [...(name === sorting.name ? sorting.rows.slice(-1) : []), rowsUnder(header)] : [];
  sorting = { name, rows, started: activity.requests.begun, look: header ? `${header.ariaSort} ${location.href}` : '' };
}, true);

/** Each record's value, if they all differ. Values that repeat are often sorted by a rank, as a status is. @param {View} view @param {Collection} list @param {string} [column] */
function distinctValues(view, list, column) {
  const cells = list.records.map((record) => (column ? underColumn(cellsOf(view, record), column) : record.parts[0]));
  const values = cells.map((cell) => (cell ? oneLine(tidy(view.text(cell)).split('\n')[0]) : ''));
  return new Set(values).size === values.length && values.every((one) => /[\p{L}\p{N}]/u.test(one) && !RELATIVE_TIME.test(one)) ? values : [];
}

/** Only the direction has changed, as from `order=asc` to `order=desc`, or from `o=name` to `o=-name`. @param {string} before @param {string} after */
function isTurnedRound(before, after) {
  const [one, other] = [before, after].map((look) => look.replace(/(?<![a-z])desc|(?<==)-/gi, (sign) => (sign === '-' ? '' : 'asc')).toLowerCase());
  return before !== after && one === other;
}

/** Some collations leave punctuation out. @param {string[]} values @param {'ascending' | 'descending'} sorted */
const areSorted = (values, sorted) =>
  [values, values.map((one) => one.replace(/[^\p{L}\p{N}]/gu, '')), values.map(folded)].some((texts) => judgeOrder(texts.map((text) => ({ text })), { sorted }).holds);

/** @param {View} view @param {Collection} list @returns {Generator<Defect>} */
function* againstItsHeaders(view, list) {
  for (const header of view.find(list.container, (one) => roleOf(one) === 'columnheader')) {
    const column = list.columns.find(({ name }) => hasWords(view.text(header), name))?.name;
    const values = column ? distinctValues(view, list, column) : [];
    const way = header.ariaSort ?? '';
    const look = `${header.ariaSort} ${location.href}`;
    const wasAsked = sorting.started < activity.requests.begun || sorting.look !== look;
    // A header may also have a state with no order, which can look like one of the two.
    const earlier = isTurnedRound(sorting.look, look) ? sorting.rows.slice(-1) : sorting.rows;
    const pressedTwice = sorting.rows.length > 1 && sorting.name === oneLine(header.textContent ?? '') && wasAsked;
    if (column && (way === 'ascending' || way === 'descending') && values.length >= LEAST_VALUES_IN_AN_ORDER && !areSorted(values, way)) {
      yield { subject: column, text: `${quoted(column)} is marked as ${way}, and has ${listed(values, 5)}` };
    } else if (column && pressedTwice && values.length > 1 && earlier.every((rows) => rows && rows === rowsUnder(header))) {
      yield { subject: column, text: `two clicks on ${quoted(column)} give the same order: ${listed(values, 5)}` };
    }
  }
}

/** @param {View} view @returns {Defect[]} */
function wrongOrders(view) {
  const lists = collectionsIn(view, view.root).filter(({ kind }) => kind !== 'options');
  const found = lists.flatMap((list) => [...againstItsHeaders(view, list)]);
  const choices = view.find(view.root, (one) => roleOf(one) === 'combobox' || (roleOf(one) === 'button' && !!one.ariaHasPopup));
  const chosen = choices.map((one) => ALPHABETICAL.exec(oneLine(isField(one) ? valueOf(view, one) : view.text(one)))).filter((one) => one !== null);
  if (chosen.length !== 1 || lists.length !== 1) return found;
  const [[[said, start]], [list]] = [chosen, lists];
  const readings = [undefined, ...list.columns.map(({ name }) => name)].map((column) => distinctValues(view, list, column));
  const way = start.toLowerCase() === 'a' ? 'ascending' : 'descending';
  const isWrong = readings[0].length >= LEAST_VALUES_IN_AN_ORDER && !areSorted(readings[0], way) && !readings.slice(1, 3).some((values) => areSorted(values, way));
  return isWrong ? [...found, { subject: 'A to Z', text: `the list is set to ${quoted(said)}, and has ${listed(readings[0], 5)}` }] : found;
}

/** @param {View} view */
function miscounts(view) {
  const lists = collectionsIn(view, view.root).filter(({ kind, records }) => kind !== 'options' && records.length);
  if (lists.length !== 1 || panesOf(view, lists[0])) return [];
  const shown = lists[0].records.length;
  const outside = tidy(view.textWithout(view.root, (one) => view.once(recordsByPart).get(one)?.collection === lists[0])).split('\n').map(oneLine);
  const titles = [document.title, location.pathname.replace(/[\W_]/g, ' '), 'results items records rows'].join(' ');
  const isWrong = (/** @type {string} */ line) => {
    const [from, to, all] = SPAN_OF_RECORDS.exec(line)?.slice(1).map(Number) ?? [];
    if (all !== undefined) return to > all || to - from + 1 !== shown;
    // A larger number may count those on later pages.
    const [, count, noun] = NUMBER_OF_RECORDS.exec(line) ?? [];
    return !!noun && Number(count) < shown && [noun, `${noun}s`].some((one) => hasWords(titles, one));
  };
  return outside.filter(isWrong).slice(0, 1).map((line) => `the page says ${quoted(line)}, and lists ${shown}`);
}

// @ts-check
// The oracles of exploration. Each lists the defects of its kind. The explorer and its reproduction specs both ask here.

/** The subject stays the same whenever the defect is met again. @typedef {{ subject: string, text: string }} Defect */
/** @typedef {{ view: View, natives: PageEvents, faults: any[], unique: string, subject: string }} Case */

/** @param {string} text @param {string} unique */
const steadied = (text, unique) => oneLine(text).replaceAll(unique, '0').replace(/[\w-]*\d[\w-]*/g, '*').slice(0, 120);
/** @param {string[]} texts */
const isIgnored = (...texts) => settings.ignore.some((pattern) => texts.some((text) => new RegExp(pattern).test(text)));
/** @param {string} address */
const isOwn = (address) => URL.canParse(address) && /^https?:/.test(address) && isAllowed(new URL(address)) && !isIgnored(address);
/** @param {Element} element */
const outline = (element) => `${element.localName}${Array.from(element.classList).slice(0, 1).map((name) => `.${name}`).join('')}`;
/** @param {Element} element */
const called = (element) => (nameOf(currentView(), element) ? quoted(nameOf(currentView(), element), 40) : outline(element));

const JUNK = /(?:^|[\s:(,$€£#/])(undefined|NaN|\[object Object\]|Invalid [Dd]ate|1970[-/]01[-/]01|Jan(?:uary)? 0?1(?:st)?,? 1970|0?1 Jan(?:uary)? 1970|0?1\/0?1\/1970)(?=$|[\s.,:;!)%/]|[dhms]\b)/;
const ERROR_HEADING =
  /^((error\W*)?404\W*$|(\d{3}\W*)?(internal server error|server error|application error|something went wrong|(an )?unexpected (application )?error|an error (has )?occurred|bad gateway|service unavailable|(page )?not found|traceback \(most recent))/;
// As against what it says of input that it refuses.
const OWN_FAILURE = /\b(error (has )?occurred|went wrong|unexpected|(failed to|could ?n[o']t|unable to|(error|issue|problem)( while)?) (load|fetch|retriev|get)\w*|is not (a function|defined|iterable)|cannot read propert)/;
const HEADLINE_PIXELS = 20;
const TALLEST_BAR = 120;

// Whether anything came of the last press of the pointer. A ripple inside the control, or its tooltip, is no effect.
/** @type {{ control: Element, label: string | null, href: string, values: string, started: number, effect?: boolean } | null} */
let press = null;
function noteEffect() {
  effectWatcher.disconnect();
  if (press) press.effect = true;
}
const effectWatcher = new MutationObserver((records) => {
  const isOfATooltip = (/** @type {Node} */ node) => node instanceof Element && !!node.closest('[role=tooltip], :has(> * > [role=tooltip]):not(body, body > :has(button))');
  const isOwnLook = (/** @type {MutationRecord} */ { target, attributeName, addedNodes, removedNodes }) =>
    (press?.control.contains(target) && !/^(aria-(?!describedby)|disabled|open|hidden)/.test(attributeName ?? '')) ||
    (attributeName || !(addedNodes.length + removedNodes.length) ? [target] : [...addedNodes, ...removedNodes]).every(isOfATooltip);
  if (!records.every(isOwnLook) || press?.control.textContent !== press?.label) noteEffect();
});
const fieldValues = () => JSON.stringify(Array.from(document.querySelectorAll('input, textarea, select'), (one) => [/** @type {HTMLInputElement} */ (one).value, one.matches(':checked')]));
addEventListener('pointerdown', (event) => {
  const control = event.composedPath().filter((one) => one instanceof Element).find((one) => one.matches('a, button, input, [role=button], [role=tab], [role=menuitem]'));
  press = control ? { control, label: control.textContent, href: location.href, values: fieldValues(), started: activity.started() } : null;
  if (control) effectWatcher.observe(control.getRootNode(), { subtree: true, childList: true, attributes: true, characterData: true });
}, true);
for (const type of ['invalid', 'scroll', 'toggle', 'copy', 'play', 'pause', 'reset', 'beforeprint', 'fullscreenchange', 'focusin', 'click']) {
  addEventListener(type, (event) => press && !press.effect && !event.composedPath().includes(press.control) && noteEffect(), true);
}

// Where the focus went at each press of Tab. The caller presses the key that this asks for, until it asks for none.
/** @type {{ seen: Element[], escaped: boolean, trap?: Element }} */
let tabbing = { seen: [], escaped: false };
const MOST_TABS = 120;
const TABS_IN_A_TRAP = 12;

/** @param {boolean} begin */
function nextKey(begin) {
  if (begin) tabbing = { seen: [], escaped: false };
  const [element, { seen }] = [focused() ?? document.body, tabbing];
  if (!begin && (element === document.body || element.localName === 'iframe' || seen.push(element) > MOST_TABS)) return null;
  const circle = new Set(seen.slice(-TABS_IN_A_TRAP));
  if (seen.length < TABS_IN_A_TRAP || circle.size > TABS_IN_A_TRAP / 3) return 'Tab';
  if (!tabbing.escaped) {
    tabbing = { seen: [], escaped: true };
    return 'Escape';
  }
  const view = new View();
  const reachable = (/** @type {Element} */ one) => /** @type {HTMLElement} */ (one).tabIndex >= 0 && !one.matches(':disabled, [type=radio]') && !one.closest('[inert]');
  const beyond = view.find(view.root, (one) => CONTROL_ROLES.has(roleOf(one)) && reachable(one) && !circle.has(one));
  if (beyond.length && !closest(element, isDialog)) tabbing.trap = view.find(view.root, (one) => circle.has(one))[0] ?? element;
  return null;
}

/** @type {Record<string, (given: Case) => Defect[] | Promise<Defect[]>>} */
const ORACLES = {
  uncaught: ({ faults, unique }) =>
    faults
      .filter((fault) => !fault.status && (!fault.url || isOwn(fault.url)) && !isIgnored(`uncaught exception: ${fault.text}`))
      .map(({ text }) => ({ subject: steadied(text.split('\n')[0], unique), text: quoted(text, 200) })),

  'server-error': ({ faults, unique }) =>
    faults
      .filter(({ status, url, method }) => status >= 500 && isOwn(url) && !isIgnored(`${method} ${url} answered ${status}`))
      .map(({ status, url, method }) => ({ status, request: `${method} ${new URL(url).pathname}` }))
      // What was typed may stand in the path, and is no part of the bug.
      .map(({ status, request }) => ({ subject: steadied(request.replace(/[^/]*%.*/, '0'), unique), text: `${request.slice(0, 150)} answered ${status}` })),

  'dead-file': ({ faults, unique }) => {
    const missing = faults.filter(({ status, type }) => [404, 410].includes(status) && ['script', 'stylesheet'].includes(type));
    const broken = Array.from(document.images).filter((image) => image.complete && !image.naturalWidth && image.checkVisibility());
    const paths = [...missing.map(({ url }) => url), ...broken.map((image) => image.currentSrc)].filter(isOwn).map((url) => new URL(url).pathname);
    return paths.map((path) => ({ subject: steadied(path, unique), text: `${path} does not load` }));
  },

  'error-page': ({ view, unique }) => {
    if (!/^https?:/.test(location.href) || document.contentType !== 'text/html' || documentStatus() >= 400) return [];
    const subject = steadied(location.pathname, unique);
    const isContent = (/** @type {Element} */ one) => !closest(one, (outer) => outer.matches('nav, header, [role=navigation], [role=banner]') && heightOf(boxOf(outer)) < TALLEST_BAR);
    const drawn = view.runs.some(({ parent, text }) => text.trim() && isContent(parent)) || view.find(view.root, (one) => one.matches('img, svg, canvas, video, iframe, input, textarea, button, embed') && isContent(one)).length;
    // A page of nothing but links is often meant so, and one that a script draws is not.
    const blank = !view.text().trim() ? 'the page is blank' : document.querySelector('script[src]') && 'the page has nothing below its navigation';
    const headlines = view.runs.filter(({ parent }) => parseFloat(view.entry(parent).style.fontSize) >= HEADLINE_PIXELS && /\p{L}/u.test(view.text(parent))).map(({ parent }) => parent);
    const lines = [...[...view.find(view.root, (one) => roleOf(one) === 'heading'), ...headlines].map((one) => view.text(one)), view.text().trim().split('\n')[0]];
    const heading = view.text().length < 2000 && lines.find((line) => line.length < 80 && ERROR_HEADING.test(folded(line)));
    const text = heading ? `the page says ${quoted(heading)}` : !drawn && blank;
    return text ? [{ subject, text }] : [];
  },

  'error-message': ({ view, faults, unique }) => {
    const refused = faults.find(({ status, url, method, type }) => /^(fetch|xhr)$/.test(type) && isOwn(url) && ([404, 405, 410].includes(status) || (method === 'GET' && status === 400)));
    const standing = view.once(messagesOf).filter(({ element, fresh }) => fresh && !closest(element, (one) => view.once(recordsByPart).has(one) && !one.closest(LIVE_REGION)));
    const messages = [...standing, ...bygoneMessages(view.once(messagesOf))].filter(({ tone, text }) => tone === 'error' && !isIgnored(text));
    const cause = refused ? `, after ${refused.method} ${new URL(refused.url).pathname} answered ${refused.status}` : '';
    return messages.filter(({ text }) => refused || OWN_FAILURE.test(folded(text))).slice(0, 1)
      .map(({ text }) => ({ subject: steadied(text, unique), text: `the page says ${quoted(oneLine(text))}${cause}` }));
  },

  junk: ({ view, unique }) =>
    view
      .find(view.root, (one) => view.entry(one).content.some((piece) => typeof piece === 'string' && JUNK.test(piece.trim())) && !one.closest('pre, code'))
      .flatMap((one) => tidy(view.text(one)).split('\n').filter((line) => JUNK.test(line) && line.split(' ').length <= 10).slice(0, 1)
        .map((line) => ({ subject: steadied(`${line.match(JUNK)?.[1]} in ${outline(one)}`, unique), text: `the page shows ${quoted(line)}` }))),

  'wrong-order': ({ view, unique }) => wrongOrders(view).map((one) => ({ ...one, subject: steadied(`${location.pathname} ${one.subject}`, unique) })),

  miscount: ({ view, unique }) => miscounts(view).map((text) => ({ subject: steadied(location.pathname, unique), text })),

  // A sanitiser that lets formatting through never lets a handler through.
  markup: ({ unique }) =>
    Array.from(document.querySelectorAll('u[onclick]')).filter((one) => one.textContent?.includes(unique)).slice(0, 1)
      .map(() => ({ subject: '', text: 'typed text became an element with an event handler' })),

  duplicate: ({ view, unique }) => {
    const rows = collectionsIn(view, view.root).flatMap(({ records }) => records.map(({ parts }) => parts[0])).filter((item) => view.text(item).includes(unique));
    const twins = rows.filter((row) => row.parentElement === rows[0].parentElement);
    return twins.length > 1 ? [{ subject: '', text: `${twins.length} records were made` }] : [];
  },

  inert: ({ natives }) => {
    if (!press || press.effect || press.href !== location.href || press.values !== fieldValues()) return [];
    const idle = press.started === activity.started() && !natives.dialogs.length && !natives.downloads.length;
    return idle ? [{ subject: '', text: `nothing happens when ${called(press.control)} is clicked` }] : [];
  },

  overflow: ({ view, unique }) => {
    const { clientWidth, scrollWidth } = document.documentElement;
    if (scrollWidth <= clientWidth + 16 || /hidden|clip/.test(getComputedStyle(document.documentElement).overflowX + getComputedStyle(view.root).overflowX)) return [];
    const reaches = (/** @type {Element} */ one) => one.getBoundingClientRect().left + scrollX + Math.max(one instanceof HTMLElement ? one.offsetWidth : 0, one.children.length ? 0 : one.scrollWidth);
    const widest = view.find(view.root, (one) => Math.abs(reaches(one) - scrollWidth) < 24)[0] ?? view.root;
    return [{ subject: steadied(outline(widest), unique), text: `${outline(widest)} makes the page ${scrollWidth} pixels wide, on a screen of ${clientWidth}` }];
  },

  trap: ({ unique }) =>
    tabbing.trap ? [{ subject: steadied(called(tabbing.trap), unique), text: `neither Tab nor Escape leads on from ${called(tabbing.trap)}` }] : [],

  async 'dead-link'({ subject }) {
    const link = Array.from(document.links).find((one) => one.href.replace(location.origin, '') === subject);
    const reply = link && (await fetch(link.href).catch(() => null));
    return link && reply && [404, 410].includes(reply.status) ? [{ subject, text: `the link ${called(link)} leads to ${subject}, which answers ${reply.status}` }] : [];
  },

  async accessibility({ subject }) {
    const violations = await violationsIn(document, subject ? { type: 'rule', values: [subject] } : undefined);
    return violations.filter(({ impact }) => ['serious', 'critical'].includes(impact)).map(({ id, text }) => ({ subject: id, text }));
  },
};

/** @param {{ kinds: string[], natives: PageEvents, unique: string, subject: string }} asked */
async function defects({ kinds, natives, unique, subject }) {
  const scene = { view: new View(), natives, faults: natives.faults, unique, subject };
  const found = await Promise.all(kinds.map(async (kind) => (await ORACLES[kind](scene)).map((defect) => ({ kind, ...defect }))));
  return found.flat();
}

MATCHERS.toBeFreeOf = async ({ natives }, kind, { subject = '', unique }) => {
  const expected = `no defect of the kind "${kind}"`;
  // A defect counts only on the page at rest, and so does its absence.
  if (activity.busy('settled')) return { holds: false, loading: true, expected, seen: 'the page did not come to rest' };
  const found = (await defects({ kinds: [kind], natives, unique, subject })).find((defect) => defect.subject === subject);
  return { holds: !found, early: true, final: !!found, expected, seen: found?.text ?? '' };
};

// @ts-check
// Shows, in the screenshot of a failure, what the step was about.

const MOST_MARKS = 10;
/** @type {HTMLElement[]} */
let spotMarks = [];

/**
 * What a check names, or the text that it found wrongly there or nearest, or else the step's own elements.
 * @param {Element[] | null} elements null for the whole page
 * @param {{ matcher: string, args: any[] } | null} check
 */
function spotsOf(elements, check) {
  const view = new View();
  const own = (elements ?? []).filter((element) => view.shows(element));
  const claim = check && claimOf(check.matcher, check.args, !!elements);
  const root = elements ? own.length === 1 && own[0] : view.root;
  if (!claim || !root || OUTSIDE_THE_PAGE.has(claim.subject ?? '')) return own;
  const text = claim.name ?? [claim.has ?? claim.whole ?? []].flat()[0];
  if (!text) return own;
  // A wanted text that is there all the same stands in another place than the one that the check is about.
  const line = hasWords(view.text(root), text) ? (claim.name || isDenial(claim)) && text : !isDenial(claim) && nearestLine(view.text(root), text);
  const place = line && placeOfText(view, root, line);
  if (!place) return own;
  return [(claim.subject === 'records' && place.closest('tr, li, [role=row], [role=listitem]')) || place];
}

/** @param {Element} element */
function bringIntoView(element) {
  const { top, height } = element.getBoundingClientRect();
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  // At the very edge, a sticky bar could lie over it.
  if (element.getBoundingClientRect().top !== top) element.scrollIntoView({ block: height < innerHeight ? 'center' : 'start', behavior: 'instant' });
}

/** @type {(...given: Parameters<typeof spotsOf>) => void} */
const markSpot = (elements, check) => {
  const spots = spotsOf(elements, check).slice(0, MOST_MARKS);
  if (spots.length) bringIntoView(spots[0]);
  spotMarks = spots.map((spot) => {
    const { left, top, width, height } = spot.getBoundingClientRect();
    // A popover is drawn over dialogs too, and nothing clips it.
    const mark = Object.assign(document.createElement('qagent-mark'), { popover: 'manual' });
    mark.style.cssText = `all: initial; position: fixed; left: ${left - 6}px; top: ${top - 6}px; width: ${width + 6}px; height: ${height + 6}px;
      border: 3px solid #e6007e; border-radius: 6px; box-shadow: 0 0 0 2px #fff; pointer-events: none`;
    document.documentElement.append(mark);
    mark.showPopover();
    return mark;
  });
};

function unmarkSpot() {
  for (const mark of spotMarks.splice(0)) mark.remove();
}

Object.defineProperty(window, '__qagent', { value: { judge, rest, stay, frameReport, wired, nextKey, query, operate, holdsTyped, override, skewFor, advanceClock, markSpot, unmarkSpot } });
}
