// Swings a model's VRM spring bones with three-vrm. Arguments: the .glb, and the steps a second.
// Prints, as JSON, the CPU time of the spring bones' updates alone, and how far the first bone turns.
import { readFileSync } from "node:fs";
import { VRMSpringBoneLoaderPlugin } from "@pixiv/three-vrm-springbone";
import { AnimationMixer, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const [file, rate] = [process.argv[2], Number(process.argv[3])];
const loader = new GLTFLoader().register((parser) => new VRMSpringBoneLoaderPlugin(parser));
const model = await loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
/** @type {import("@pixiv/three-vrm-springbone").VRMSpringBoneManager} */
const springs = model.userData.vrmSpringBoneManager;
const [clip] = model.animations;
const mixer = new AnimationMixer(model.scene);
mixer.clipAction(clip).play();

/**
 * The CPU time, in seconds, of playing the clip once.
 * @param {() => void} eachStep
 */
function play(eachStep) {
  const start = process.cpuUsage();
  for (let step = 0; step < Math.round(clip.duration * rate); step++) {
    mixer.update(1 / rate);
    eachStep();
  }
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1e6;
}

// The first time through also warms the compiler up.
const [first] = springs.joints;
let turn = 0;
play(() => {
  springs.update(1 / rate);
  // The last step goes round to the clip's start, with a jump.
  if (mixer.time > clip.duration - 0.5 / rate) return;
  turn = Math.max(turn, new Vector3(0, 1, 0).applyQuaternion(first.bone.quaternion).angleTo(new Vector3(0, 1, 0)));
});
const cpu = play(() => springs.update(1 / rate)) - play(() => {});
console.log(JSON.stringify({ cpu, joints: springs.joints.size, degrees: (turn * 180) / Math.PI }));
