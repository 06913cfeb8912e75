// Plays rigs in three-vrm at 60 fps beside their bakes. Arguments: pairs of a .glb with spring bones and its bake.
// Prints, as JSON, each chain's swing in degrees, and how far apart the two tips come, in chain lengths.
import { readFileSync } from "node:fs";
import { VRMNodeConstraintLoaderPlugin } from "@pixiv/three-vrm-node-constraint";
import { VRMSpringBoneLoaderPlugin } from "@pixiv/three-vrm-springbone";
import { AnimationMixer, LoopOnce, Vector3 } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const RATE = 60;
// A bake starts settled, so three-vrm first holds the clip's first pose for this many frames.
const SETTLING = 1200;

/**
 * At each frame, the way from the first joint to the last one's tail, in the space of the first one's parent.
 * @param {string} file
 * @param {"keys" | "springs" | "stale"} how With "stale", the scene's matrices are not updated between the keys and
 * the springs, so three-vrm measures each bone from its head in this frame to its tail in the last.
 */
async function play(file, how) {
  const loader = new GLTFLoader()
    .register((parser) => new VRMSpringBoneLoaderPlugin(parser))
    .register((parser) => new VRMNodeConstraintLoaderPlugin(parser));
  const { scene, animations, userData } = await loader.parseAsync(new Uint8Array(readFileSync(file)).buffer, "");
  /** @type {import("@pixiv/three-vrm-springbone").VRMSpringBoneManager} */
  const springs = userData.vrmSpringBoneManager;
  const joints = [...springs.joints];
  // three-vrm takes over its joints' matrices, which a bake's keys must set.
  for (const { bone } of joints) bone.matrixAutoUpdate = how === "keys";
  const [first, last] = [
    joints[0],
    joints.find(({ child }) => !joints.some(({ bone }) => bone === child)) ?? joints[0],
  ];
  const way = () => {
    scene.updateMatrixWorld(true);
    const tail = last.child?.getWorldPosition(new Vector3());
    const tip = tail ?? last.bone.localToWorld(last.initialLocalChildPosition.clone());
    return (first.bone.parent ?? scene).worldToLocal(tip).sub(first.bone.position);
  };
  const rest = way();

  const mixer = new AnimationMixer(scene);
  mixer.clipAction(animations[0]).setLoop(LoopOnce, 1).play().clampWhenFinished = true;
  const ways = [];
  for (let frame = how === "keys" ? 0 : -SETTLING; frame <= Math.round(animations[0].duration * RATE); frame++) {
    mixer.update(frame > 0 ? 1 / RATE : 0);
    userData.vrmNodeConstraintManager?.update();
    if (how === "springs") scene.updateMatrixWorld(true);
    if (how !== "keys") springs.update(1 / RATE);
    if (frame >= 0) ways.push(way());
  }
  return { ways, length: rest.length(), swing: (Math.max(...ways.map((way) => way.angleTo(rest))) * 180) / Math.PI };
}

const results = [];
for (let k = 2; k < process.argv.length; k += 2) {
  const [rig, baked] = process.argv.slice(k);
  const [theirs, stale, ours] = [await play(rig, "springs"), await play(rig, "stale"), await play(baked, "keys")];
  const apart = Math.max(...ours.ways.map((way, frame) => way.distanceTo(theirs.ways[frame]))) / theirs.length;
  results.push({ theirs: theirs.swing, stale: stale.swing, ours: ours.swing, apart });
}
console.log(JSON.stringify(results));
