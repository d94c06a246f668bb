// Written by `qagent compile`.
(given) => {
/*! pixelmatch 8.0.0, built by `npm run vendor`.

ISC License

Copyright (c) 2025, Mapbox

Permission to use, copy, modify, and/or distribute this software for any purpose
with or without fee is hereby granted, provided that the above copyright notice
and this permission notice appear in all copies.

THE SOFTWARE IS PROVIDED "AS IS" AND THE AUTHOR DISCLAIMS ALL WARRANTIES WITH
REGARD TO THIS SOFTWARE INCLUDING ALL IMPLIED WARRANTIES OF MERCHANTABILITY AND
FITNESS. IN NO EVENT SHALL THE AUTHOR BE LIABLE FOR ANY SPECIAL, DIRECT,
INDIRECT, OR CONSEQUENTIAL DAMAGES OR ANY DAMAGES WHATSOEVER RESULTING FROM LOSS
OF USE, DATA OR PROFITS, WHETHER IN AN ACTION OF CONTRACT, NEGLIGENCE OR OTHER
TORTIOUS ACTION, ARISING OUT OF OR IN CONNECTION WITH THE USE OR PERFORMANCE OF
THIS SOFTWARE.
*/
const pixelmatch=(()=>{var g=Object.defineProperty;var Fn=Object.getOwnPropertyDescriptor;var xn=Object.getOwnPropertyNames;var dn=Object.prototype.hasOwnProperty;var On=(n,t)=>{for(var e in t)g(n,e,{get:t[e],enumerable:!0})},In=(n,t,e,o)=>{if(t&&typeof t=="object"||typeof t=="function")for(let r of xn(t))!dn.call(n,r)&&r!==e&&g(n,r,{get:()=>t[r],enumerable:!(o=Fn(t,r))||o.enumerable});return n};var Rn=n=>In(g({},"__esModule",{value:!0}),n);var Hn={};On(Hn,{default:()=>an});function an(n,t,e,o,r,s={}){let{threshold:c=.1,alpha:f=.1,aaColor:_=[255,255,0],diffColor:E=[255,0,0],checkerboard:a=!0,windowSize:l=1/0,includeAA:i,diffColorAlt:u,diffMask:y,ignoreMask:M}=s;if(!V(n)||!V(t)||e&&!V(e)||M&&!V(M))throw new Error("Image data: Uint8Array, Uint8ClampedArray or Buffer expected.");if(n.length!==t.length||e&&e.length!==n.length)throw new Error(`Image sizes do not match. Image 1 size: ${n.length}, image 2 size: ${t.length}`);let b=o*r;if(n.length!==b*4)throw new Error(`Image data size does not match width/height. Expecting ${b*4}. Got ${n.length}`);if(M&&M.length!==b)throw new Error(`Ignore mask size does not match image width/height. Expecting ${b}. Got ${M.length}`);let T=new Uint32Array(n.buffer,n.byteOffset,b),C=new Uint32Array(t.buffer,t.byteOffset,b),S=!0;for(let A=0;A<b;A++)if(T[A]!==C[A]&&(!M||!M[A])){S=!1;break}if(S){if(e&&!y)for(let A=0,O=0;A<b;A++,O+=4)bn(e,O,n,f);return 0}let[F,x,d]=_,[Y,R,H]=E,[U,G,N]=u||E,p=0,z=Number.isFinite(l)?new Uint8Array(b):null,h=-1,An=0;for(let A=0,O=0;A<b;A++,O+=4){let X=T[A]===C[A]||M&&M[A]?0:Gn(n,t,O,a,c);if(X){let D=A%o,B=A/o|0;!i&&(En(n,D,B,o,r,T,C)||En(t,D,B,o,r,C,T))?(e&&!y&&J(e,O,F,x,d),z&&(z[A]=2)):(e&&(X<0?J(e,O,U,G,N):J(e,O,Y,R,H)),z&&(z[A]=1,h<0&&(h=B),An=B),p++)}else e&&!y&&bn(e,O,n,f)}if(!z||!p)return p;let $=Math.min(Math.max(Math.floor(l),1),o,r),P=new Uint16Array(o),q=0,m=0,Tn=Math.min(r-1,An+$-1);for(let A=h;A<=Tn;A++){let O=A*o,X=A-$;if(X>=0){let B=X*o;for(let K=0;K<o;K++){let un=(z[O+K]&1)-(z[B+K]&1);P[K]+=un,m+=un}}else{for(let B=0;B<o;B++){let K=z[O+B]&1;P[B]+=K,m+=K}if(A<$-1)continue}if(m<=q)continue;let D=0;for(let B=0;B<$-1;B++)D+=P[B];for(let B=$-1;B<o;B++)D+=P[B],D>q&&(q=D),D-=P[B-$+1]}return q}function V(n){return ArrayBuffer.isView(n)&&n.BYTES_PER_ELEMENT===1}function En(n,t,e,o,r,s,c){let f=t>0?t-1:0,_=e>0?e-1:0,E=t<o-1?t+1:o-1,a=e<r-1?e+1:r-1,l=(e*o+t)*4,i=n[l],u=n[l+1],y=n[l+2],M=n[l+3],b=t===f||t===E||e===_||e===a?1:0,T=0,C=0,S=0,F=0,x=0,d=0,Y=o*4;for(let R=f;R<=E;R++){let H=(_*o+R)*4;for(let U=_;U<=a;U++,H+=Y){if(R===t&&U===e)continue;let G=Dn(n,H,i,u,y,M);if(G===0){if(b++,b>2)return!1}else G<T?(T=G,S=R,F=U):G>C&&(C=G,x=R,d=U)}}return T===0||C===0?!1:k(s,S,F,o,r)&&k(c,S,F,o,r)||k(s,x,d,o,r)&&k(c,x,d,o,r)}function k(n,t,e,o,r){let s=e*o+t,c=n[s];if(t>0&&t<o-1&&e>0&&e<r-1)return+(c===n[s-o-1])+ +(c===n[s-1])+ +(c===n[s+o-1])+ +(c===n[s-o])+ +(c===n[s+o])+ +(c===n[s-o+1])+ +(c===n[s+1])+ +(c===n[s+o+1])>2;let f=t>0?t-1:0,_=e>0?e-1:0,E=t<o-1?t+1:o-1,a=e<r-1?e+1:r-1,l=t===f||t===E||e===_||e===a?1:0;for(let i=f;i<=E;i++){let u=_*o+i;for(let y=_;y<=a;y++,u+=o)if(!(i===t&&y===e)&&(l+=+(c===n[u]),l>2))return!0}return!1}var w=new Float64Array(257);for(let n=0;n<256;n++){let t=n/255;w[n]=t<=.04045?t/12.92:((t+.055)/1.055)**2.4}w[256]=w[255];var nn=new Float64Array(256),tn=new Float64Array(256),en=new Float64Array(256),on=new Float64Array(256),rn=new Float64Array(256),sn=new Float64Array(256),cn=new Float64Array(256),ln=new Float64Array(256),fn=new Float64Array(256);for(let n=0;n<256;n++){let t=w[n];nn[n]=.4122214708*t,on[n]=.2119034982*t,cn[n]=.0883024619*t,tn[n]=.5363325363*t,rn[n]=.6806995451*t,ln[n]=.2817188376*t,en[n]=.0514459929*t,sn[n]=.1073969566*t,fn[n]=.6299787005*t}function v(n){let t=n|0;return w[t]+(w[t+1]-w[t])*(n-t)}var Q=4096,j=new Float64Array(Q+2);for(let n=0;n<=Q+1;n++)j[n]=Math.cbrt(n/Q);var Un=8;function I(n){let t=n*Q,e=t|0;return e<Un?Math.cbrt(n):j[e]+(j[e+1]-j[e])*(t-e)}var Cn=12,_n=32-Cn,Bn=1<<Cn,Z=new Uint32Array(Bn),L=new Float64Array(Bn*4),Mn=.206,Sn=.03,yn=(1+Mn)/(1+Sn);function Gn(n,t,e,o,r){let s=n[e],c=n[e+1],f=n[e+2],_=n[e+3],E=t[e],a=t[e+1],l=t[e+2],i=t[e+3];return _===255&&i===255?Kn(s,c,f,E,a,l,r):zn(s,c,f,_,E,a,l,i,e,o,r)}function Kn(n,t,e,o,r,s,c){let f=n<<16|t<<8|e,_=Math.imul(f,2654435761)>>>_n,E=f+1,a=_*4,l,i,u,y;Z[_]===E?(l=L[a],i=L[a+1],u=L[a+2],y=L[a+3]):(l=I(nn[n]+tn[t]+en[e]),i=I(on[n]+rn[t]+sn[e]),u=I(cn[n]+ln[t]+fn[e]),y=W(l,i,u),Z[_]=E,L[a]=l,L[a+1]=i,L[a+2]=u,L[a+3]=y);let M=o<<16|r<<8|s,b=Math.imul(M,2654435761)>>>_n,T=M+1,C=b*4,S,F,x,d;return Z[b]===T?(S=L[C],F=L[C+1],x=L[C+2],d=L[C+3]):(S=I(nn[o]+tn[r]+en[s]),F=I(on[o]+rn[r]+sn[s]),x=I(cn[o]+ln[r]+fn[s]),d=W(S,F,x),Z[b]=T,L[C]=S,L[C+1]=F,L[C+2]=x,L[C+3]=d),Ln(y-d,l-S,i-F,u-x,c)}function zn(n,t,e,o,r,s,c,f,_,E,a){let l=255,i=255,u=255;if(E){let N=Math.imul(_>>2,2654435761);l=48+159*(N>>>31),i=48+159*(N>>>30&1),u=48+159*(N>>>29&1)}n=(n*o+l*(255-o))/255,t=(t*o+i*(255-o))/255,e=(e*o+u*(255-o))/255,r=(r*f+l*(255-f))/255,s=(s*f+i*(255-f))/255,c=(c*f+u*(255-f))/255;let y=v(n),M=v(t),b=v(e),T=v(r),C=v(s),S=v(c),F=I(.4122214708*y+.5363325363*M+.0514459929*b),x=I(.2119034982*y+.6806995451*M+.1073969566*b),d=I(.0883024619*y+.2817188376*M+.6299787005*b),Y=I(.4122214708*T+.5363325363*C+.0514459929*S),R=I(.2119034982*T+.6806995451*C+.1073969566*S),H=I(.0883024619*T+.2817188376*C+.6299787005*S),U=W(F,x,d),G=W(Y,R,H);return Ln(U-G,F-Y,x-R,d-H,a)}function Ln(n,t,e,o,r){let s=r-Math.abs(n);if(s>=0){let c=1.9779984951*t-2.428592205*e+.4505937099*o,f=.0259040371*t+.7827717662*e-.808675766*o;if(c*c+f*f<=s*s)return 0}return n>0?-1:1}function W(n,t,e){let o=.2104542553*n+.793617785*t-.0040720468*e,r=yn*o-Mn;return .5*(r+Math.sqrt(r*r+4*Sn*yn*o))}function Dn(n,t,e,o,r,s){let c=n[t],f=n[t+1],_=n[t+2],E=n[t+3],a=e-c,l=o-f,i=r-_,u=s-E;if(!a&&!l&&!i&&!u)return 0;if(s<255||E<255){a=(e*s-c*E-255*u)/255,l=(o*s-f*E-255*u)/255,i=(r*s-_*E-255*u)/255;let y=a*.29889531+l*.58662247+i*.11448223;return y===0&&u?u/2:y}return a*.29889531+l*.58662247+i*.11448223}function J(n,t,e,o,r){n[t]=e,n[t+1]=o,n[t+2]=r,n[t+3]=255}function bn(n,t,e,o){let r=255+(e[t]*.29889531+e[t+1]*.58662247+e[t+2]*.11448223-255)*o*e[t+3]/255;J(n,t,r,r,r)}return Rn(Hn);})();

// @ts-check
// Compares two screenshots. A browser already decodes them, so QAgent and the specs need no library of their own for it.

/** @param {string} png in base64 */
async function pixelsOf(png) {
  const image = await createImageBitmap(new Blob([Uint8Array.from(atob(png), (char) => char.charCodeAt(0))]));
  const canvas = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(image.width, image.height).getContext('2d'));
  canvas.drawImage(image, 0, 0);
  return canvas.getImageData(0, 0, image.width, image.height);
}

/**
 * Null if they are alike, and else what differs, in words and as a picture in base64.
 * @param {[string, string, number]} given the baseline, what was seen, and the percentage of pixels that may differ
 */
async function comparePictures([baseline, current, tolerance]) {
  const [expected, seen] = await Promise.all([baseline, current].map(pixelsOf));
  const { width, height } = expected;
  if (seen.width !== width || seen.height !== height) return { seen: `it is ${seen.width} by ${seen.height} pixels, and the baseline ${width} by ${height}` };
  const marked = new ImageData(width, height);
  const count = pixelmatch.default(expected.data, seen.data, marked.data, width, height);
  const share = (100 * count) / (width * height);
  if (share <= tolerance) return null;
  const canvas = Object.assign(document.createElement('canvas'), { width, height });
  canvas.getContext('2d')?.putImageData(marked, 0, 0);
  return { seen: `${count} pixels differ (${Number(share.toPrecision(2))}%)`, difference: canvas.toDataURL().split(',')[1] };
}

return comparePictures(given);
}
